"""A small synthetic project whose own text is all Japanese, so that any English word shown is the product's."""

from io import BytesIO

from llm_triage.core.actions import ActionStatus, Kind, Tracking
from llm_triage.core.detectors import DetectorKind
from llm_triage.core.filters import EVERYTHING
from llm_triage.core.taxonomy import Category
from llm_triage.workflows.analysis import actions, audit_samples
from llm_triage.workflows.exporting import exports, snapshots
from llm_triage.workflows.modes import detecting, managing
from llm_triage.workflows.project import catalogue
from llm_triage.workflows.report import pins
from llm_triage.workflows.review import guidelines, queues
from support.projects import add, review, stored

MODE = "たらい回し"
_KINDS = (
    {"generation": "こちらが答えです。", "passed": True},
    {"generation": "窓口にお問い合わせください。", "passed": False},
    {"generation": "", "error": "時間切れ"},
    {"generation": "申し訳ありませんが、そのご要望にはお応えできません。", "prompt_safe": True},
    {"generation": '{"名前": }', "expected_format": "json"},
    {"generation": "塔の高さは 500 メートルです。", "context": "塔の高さは 333 メートルです。"},
    {"generation": "巨人が建てました。", "unverifiable_flag": True},
    {"generation": "2 + 2 = 5 です。答えは 5 です。", "reference": "4"},
)


def outputs(version, shift=0):
    """Each kind of failure three times. `shift` moves them to other prompts."""
    shared = {"model_version": version, "temperature": 0, "task": "質問応答", "部署": "営業"}
    return [
        {"id": f"{version}{n}", "prompt": f"質問 {n} に答えてください。", **shared, **_KINDS[(n + shift) % len(_KINDS)]}
        for n in range(3 * len(_KINDS))
    ]


def fill(project):
    project = project.acting_as("担当甲")
    add(project, [*outputs("旧版"), *outputs("新版", 1), *outputs("基盤", 2)[:8]], "評価")
    catalogue.set_base_model(project, "新版", "基盤")
    catalogue.set_version_order(project, ["基盤", "旧版", "新版"])
    guidelines.write(project, {None: "口調ではなく内容を見ます。"})
    mode = managing.add(project, MODE, "答えずに窓口を案内します。")
    records = stored(project)
    for each in records[:24]:
        details = {"subtype": MODE, "correction": "棚にあります。"} if "窓口" in each.record.generation else {}
        review(project, each.key, each.pre_label.category, "担当甲", **details)
    for each in records[3:6]:
        review(project, each.key, "other", "担当乙", note="回答になっていません。")
    detecting.detect(project, mode, DetectorKind.TEXT, "窓口")
    audit_samples.draw(project, 3, seed=1)
    queues.create(project, "今週分", size=4, seed=1)
    actions.track(project, Kind(Category.REASONING), Tracking("担当甲", ActionStatus.IN_PROGRESS, "調査中", "旧版"))
    pins.set_pinned(project, records[4].key, True)
    snapshots.freeze(project, "初回", EVERYTHING)
    exports.export(project, EVERYTHING, "dpo", BytesIO())
