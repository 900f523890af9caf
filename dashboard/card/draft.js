import { modeNamed } from "./marks.js";
import { textToCorrect } from "./turns.js";

// A draft holds only what the reviewer changed on a card. These functions say what would be saved.

const INTRINSIC = "intrinsic_hallucination";
const EXTRINSIC = "extrinsic_hallucination";

export function proposal(card, draft, setup) {
  const own = card.answer?.kind === "verdict" ? card.answer.verdict : card.own;
  const proposed = { ...own, ...labelOf(own ?? card.settled ?? card.pre_label ?? {}), ...draft };
  return { ...proposed, ...currentMode(card, proposed, setup) };
}

// A subtype that was chosen earlier may be a mode that has since been renamed, merged, moved or deleted.
function currentMode(card, { category, subtype }, setup) {
  if (!subtype || Object.hasOwn(setup.categories[category].subtypes, subtype)) return {};
  const mode = modeNamed(setup, subtype);
  if (mode) return { category: mode.category, subtype: mode.name };
  const isStored = [card.own, card.settled, card.pre_label].some((label) => label?.subtype === subtype); // Such as a plug-in's.
  return isStored ? {} : { subtype: null };
}

// These three belong together, so they are always taken from one source.
function labelOf({ category = null, subtype = null, bad_item = false }) {
  return { category, subtype, bad_item };
}

export function flagIsSet(card, proposed, flag) {
  return proposed[flag] ?? card.settled?.[flag] ?? card[flag] ?? false;
}

// The changes that toggling a flag makes: the category follows, as it does in the classifier.
// The draft remembers the label under each setting of the flags, so that setting a flag back restores it.
export function toggledFlag(card, proposed, flag) {
  const next = { ...proposed, [flag]: !flagIsSet(card, proposed, flag) };
  let category = unflaggedCategory(card);
  if (flagIsSet(card, next, "conflict_flag")) category = INTRINSIC;
  else if (flagIsSet(card, next, "unverifiable_flag")) category = EXTRINSIC;
  const setting = (label) => ["conflict_flag", "unverifiable_flag"].map((name) => flagIsSet(card, label, name)).join();
  const remembered = { ...proposed.remembered, [setting(proposed)]: labelOf(proposed) };
  const label = remembered[setting(next)] ?? labelOf({ category, subtype: subtypeUnder(category, card, proposed) });
  return { [flag]: next[flag], ...label, remembered };
}

function unflaggedCategory(card) {
  const label = card.settled ?? card.pre_label;
  if (!label) return null;
  const raised = (flag) => flagIsSet(card, {}, flag);
  const flagged = [raised("conflict_flag") && INTRINSIC, raised("unverifiable_flag") && EXTRINSIC];
  if (!flagged.includes(label.category)) return label.category;
  return card.pre_label?.findings.find((finding) => !flagged.includes(finding.category))?.category ?? "no_error";
}

function subtypeUnder(category, card, proposed) {
  return [proposed, card.pre_label].find((label) => label?.category === category)?.subtype ?? null;
}

export function verdictOf(card, proposed, category, badItem) {
  const lines = (text) => text.replace(/\r\n?/g, "\n"); // As a text area reports them.
  const corrected = proposed.correction && lines(proposed.correction) !== lines(textToCorrect(card, proposed.failed_turn));
  return {
    category,
    subtype: subtypeUnder(category, card, proposed),
    second_category: proposed.second_category === category ? null : (proposed.second_category ?? null),
    conflict_flag: proposed.conflict_flag ?? null,
    unverifiable_flag: proposed.unverifiable_flag ?? null,
    cause: proposed.cause ?? null,
    note: proposed.note?.trim() || null,
    correction: corrected ? proposed.correction : null,
    spans: proposed.spans ?? [],
    bad_item: badItem,
    failed_turn: category === "no_error" && !corrected ? null : (proposed.failed_turn ?? null),
  };
}
