"""A script for the mock endpoint that gives a usable answer to each of the judge's checks."""

from support.mock_endpoint import contradicts, verdicts


def any_check(body):
    told = body["messages"][0]["content"] if "messages" in body else ""
    if '"criterion"' in told:
        return verdicts({"criterion": 1, "quotation": "", "reason": "It does.", "verdict": "met"})
    return verdicts() if '"sound"' in told else contradicts(body)
