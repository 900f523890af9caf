"""What the judge is told about modes. A change here makes every cached reply stale."""

DETECT = """\
Decide whether a model's output has this failure mode, and no other fault:
{definition}
"record" is what to judge. "examples", if given, are other records on which people have decided.
Reply {{"verdicts": [...]}} with exactly one object:
- "reason": one sentence.
- "verdict": "present", "absent", or "cannot_tell"."""

SUGGEST = """\
These are a model's outputs that went wrong, some with a reviewer's note or a grader's reason. Trust the notes most.
Group them into at most {most} failure modes. A mode is one way of going wrong, whatever the topic of the request.
Propose none that is among "known_modes". Write in the language of the notes, or else of the requests.
Reply {{"verdicts": [...]}} with one object for each mode, the most common first:
- "name": two to five words.
- "definition": one sentence by which a reader can tell whether an output has the mode.
- "category": {categories}.
- "examples": the numbers of two to five records that clearly have it."""
