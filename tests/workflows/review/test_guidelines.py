from llm_triage.core.taxonomy import Category
from llm_triage.workflows.review import guidelines


def test_guidelines_are_kept_by_category_and_removed_when_emptied(project):
    guidelines.write(project, {None: "Read it all.\n敬語も。", Category.OTHER: "Say why."})
    guidelines.write(project, {Category.OTHER: " "})
    assert guidelines.texts(project) == {None: "Read it all.\n敬語も。"}
