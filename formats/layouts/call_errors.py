"""What a record's `error` says where a log gives no reason. These texts are part of the key: never change one."""

from llm_triage.formats.rows import Columns

CALL_FAILED = "The call failed."
NO_CHOICES = "The response has no choices."
NO_SAMPLE_OUTPUT = "The sample ended without an output."
NO_TRACE_OUTPUT = "The trace holds no output."
REQUEST_RESULT = "The request's result is: {}."
RESPONSE_STATUS = "The response's status is {}."
STREAM_CUT_OFF = "The stream ended before the reply was done."


def failure(reason: object = None) -> Columns:
    """The columns of a call that gave no output."""
    return {"generation": "", "error": reason or CALL_FAILED}
