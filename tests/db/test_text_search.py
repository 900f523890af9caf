from llm_triage.core.filters import Filter
from llm_triage.core.review import Verdict
from llm_triage.core.taxonomy import Category
from llm_triage.db.project import records
from llm_triage.workflows.review import reviewing
from support.projects import add, stored

# Synthetic.
TEXTS = {
    "wide": "ＧＰＴ－４　は１００％",
    "narrow": "gpt-4 は100%",
    "ascii": "GPT-4 scored 1000",
    "kana": "ガイドライン",
    "half kana": "ｶﾞｲﾄﾞﾗｲﾝ",
    "ＩＤ７": "カイト",
}
FOUND = {
    ("Gpt-4 ", "ｇｐｔ－４"): {"wide", "narrow", "ascii"},
    ("100%", "１００％"): {"wide", "narrow"},
    ("ガイド", "ｶﾞｲﾄﾞ"): {"kana", "half kana"},
    ("カイ", "ｶｲ", "id7"): {"ＩＤ７"},
    ("メモ2", "ﾒﾓ２"): {"ascii"},
}


def test_full_width_and_half_width_forms_find_each_other(project):
    add(project, [{"id": id, "prompt": "Say it.", "generation": text} for id, text in TEXTS.items()])
    reviewing.review(project, stored(project)[2].key, Verdict(Category.OTHER, note="ﾒモ２"))
    with project.database.read() as connection:
        for spellings, ids in FOUND.items():
            for text in spellings:
                found = records.by_rows(connection, records.rows_matching(connection, Filter(search=text)))
                assert {each.record.id for each in found} == ids, text
