"""The common errors of parsers and of the operating system, as messages. They are raised as English text."""

from functools import cache

from llm_triage.core.message import Message

# The ends of "library_error." ids. The English entry of each is the library's own wording, which is how it is found.
_KNOWN = (
    "json_value json_comma json_colon json_key json_control json_escape json_unicode json_extra",
    "json_object_comma json_array_comma",
    "yaml_mapping yaml_colon yaml_key yaml_dash yaml_list_end yaml_mapping_end yaml_character yaml_end yaml_document",
    "xml_syntax xml_token xml_tag xml_no_element xml_junk xml_unclosed xml_entity xml_attribute",
    "csv_end csv_quote not_zip",
    "no_file is_folder not_folder denied read_only disk_full port_in_use",
)


def recognised(text: str) -> str:
    """The message for a library's error. One that is not known stays as it is.

    >>> recognised("Expecting value").id, recognised("Out of paper")
    ('library_error.json_value', 'Out of paper')
    """
    return _messages().get(text.lower(), text)


@cache
def _messages() -> dict[str, Message]:
    known = (Message(f"library_error.{name}") for names in _KNOWN for name in names.split())
    return {message.lower(): message for message in known}
