"""A language model as a second opinion. Nothing here makes a call: it writes questions and reads replies."""

from llm_triage.classifier.judge.labeller import JudgeLabeller, questions
from llm_triage.classifier.judge.question import Prompt, Question, Topic, UnusableError, abstention
from llm_triage.classifier.judge.signature import Signature

__all__ = ["JudgeLabeller", "Prompt", "Question", "Signature", "Topic", "UnusableError", "abstention", "questions"]
