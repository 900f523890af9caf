import { el, keyButton } from "./dom.js";
import { words } from "./words.js";

// What Enter would save, why it was proposed, and what other people said.

export function swatch(category) {
  const dot = el("span", { class: "swatch" });
  dot.style.background = category.color;
  return dot;
}

export function labelName(categories, { category, subtype, bad_item }) {
  if (bad_item) return words("card.bad_item");
  const entry = categories[category];
  return subtype ? `${entry.name} · ${entry.subtypes[subtype]?.name ?? subtype}` : entry.name;
}

export function isDecided(card) {
  return card.answers.some(({ kind }) => kind === "decision");
}

export function labelSummary(card, proposed, categories, marks, onReuse) {
  const pre = card.pre_label;
  if (!proposed.category) {
    return [
      el("p", { class: "headline" }, el("strong", {}, words("card.blind"))),
      el("p", { class: "quiet" }, words("card.blind_explained")),
      marks,
    ];
  }
  const category = categories[proposed.category];
  const unchanged = pre?.category === proposed.category && pre.subtype === (proposed.subtype ?? null) && !proposed.bad_item;
  const unchecked = unchanged && pre.unchecked && !card.settled;
  const remedy = (unchanged && category.fails && pre.remedy) || category.subtypes[proposed.subtype]?.remedy || category.remedy;
  const reasons = pre ? [...new Set([pre.reason, ...pre.findings.map(({ reason }) => reason), ...pre.notes])].filter(Boolean) : [];
  return [
    el(
      "p",
      { class: "headline" },
      unchecked ? el("span", { class: "swatch hollow" }) : swatch(category),
      el("strong", {}, unchecked ? words("card.unchecked") : labelName(categories, proposed)),
      unchanged && el("span", { class: "quiet" }, words("card.pre_label", pre)),
      pre && !unchanged && el("span", { class: "quiet" }, words("card.pre_label_was", { label: labelName(categories, pre) })),
      pre && el("span", { class: "chip" }, pre.checked),
    ),
    marks,
    isDecided(card) && line("card.line.decided", words("card.decided_explained")),
    card.reusable &&
      el(
        "p",
        { class: "offer" },
        keyButton("r", words("card.key.reuse"), onReuse),
        words("card.reusable", { version: card.reusable.version, label: labelName(categories, card.reusable.verdict) }),
      ),
    card.answers.map(({ reviewer, kind, verdict }) => {
      const turn = verdict.failed_turn != null && words("timeline.failed_turn", { turn: verdict.failed_turn });
      const answer = [kind !== "deferral" && labelName(categories, verdict), turn, verdict.note].filter(Boolean).join(" · ");
      const title = { deferral: "card.line.question", decision: "card.line.decision", verdict: "card.line.review" }[kind];
      return line(title, words("card.answer_by", { reviewer, answer }));
    }),
    reasons.length > 0 && line("card.line.reason", reasons[0]),
    card.grader_reason && line("card.line.grader", card.grader_reason),
    remedy && line("card.line.remedy", remedy),
    reasons.slice(1).map((reason) => line("card.line.also", reason)),
  ];
}

function line(titleId, sentence) {
  return el("p", { class: "line" }, el("span", { class: "quiet" }, words(titleId)), el("span", {}, sentence));
}
