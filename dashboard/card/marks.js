import { el } from "./dom.js";
import { words } from "./words.js";

// The team's failure modes, and who marked them on a record.

// As core/modes.py compares names.
export function foldedName(name) {
  return name.normalize("NFKC").toLowerCase().trim().replace(/\s+/g, " ");
}

export function modeNamed({ modes, former_names }, name) {
  const folded = foldedName(name);
  return modes.find((mode) => foldedName(mode.name) === folded) ?? modes.find(({ id }) => id === former_names[folded]);
}

export function unsentMarks(outbox, card) {
  return outbox.entries().filter(({ kind, key }) => kind === "mark" && key === card.key);
}

// The marks that the server sent, with the reviewer's unsent ones in place of their own.
export function marksOn(card, { setup, outbox }) {
  let { marks } = card;
  for (const entry of card.stale ? unsentMarks(outbox, card) : []) {
    const mode = modeNamed(setup, entry.mode)?.name ?? entry.mode;
    marks = marks.filter((mark) => !(mark.mode === mode && isOwnMark(mark, setup)));
    if (entry.present !== null) marks.push({ mode, reviewer: setup.reviewer, present: entry.present });
  }
  return marks;
}

export function isOwnMark({ reviewer, decision }, setup) {
  return reviewer === setup.reviewer && !decision;
}

export function markChips(marks, setup) {
  const chip = (mark) => {
    const answer = words(mark.present ? "card.modes.has" : "card.modes.lacks", mark);
    const text = isOwnMark(mark, setup) ? answer : words(mark.decision ? "card.modes.decided_by" : "card.modes.marked_by", { ...mark, answer });
    return el("span", { class: `chip ${mark.present ? "present" : ""}` }, text);
  };
  return marks.length > 0 && el("p", { class: "marks" }, marks.map(chip));
}
