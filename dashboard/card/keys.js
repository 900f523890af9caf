import { TYPING, pressedKey } from "./keyboard.js";
import { words } from "./words.js";

// Every key, once: the listener, the buttons and the help are all made from this list. Labels and help are catalogue ids.

const CATEGORY_KEYS = [
  ["1", "safety_over_refusal", "card.key.safety_over_refusal"],
  ["2", "formatting_violation", "card.key.formatting_violation"],
  ["3", "intrinsic_hallucination", "card.key.intrinsic_hallucination"],
  ["4", "extrinsic_hallucination", "card.key.extrinsic_hallucination"],
  ["5", "reasoning_breakdown", "card.key.reasoning_breakdown"],
  ["6", "other", "card.key.other"],
  ["0", "no_error", "card.key.no_error"],
  ["d", "undetermined", "card.key.undetermined"],
];

export const KEYS = [
  { key: "Enter", label: "card.key.confirm", row: "verdicts", help: "card.help.confirm", run: (r) => r.confirm() },
  ...CATEGORY_KEYS.map(([key, category, label]) => ({ key, label, category, row: "verdicts", run: (r) => r.choose(category) })),
  { key: "x", label: "card.key.bad_item", row: "verdicts", help: "card.help.bad_item", run: (r) => r.choose("undetermined", true) },
  { key: "c", label: "card.key.conflict", row: "tools", flag: "conflict_flag", help: "card.help.conflict", run: (r) => r.toggleFlag("conflict_flag") },
  { key: "u", label: "card.key.unverifiable", row: "tools", flag: "unverifiable_flag", help: "card.help.unverifiable", run: (r) => r.toggleFlag("unverifiable_flag") },
  { key: "n", label: "card.key.note", row: "tools", help: "card.help.note", run: (r) => r.view.form.edit("note") },
  { key: "m", label: "card.key.mark", row: "tools", help: "card.help.mark", run: (r) => r.mark() },
  { key: "e", label: "card.key.correct", row: "tools", help: "card.help.correct", run: (r) => r.correct() },
  { key: "l", label: "card.key.modes", row: "tools", help: "card.help.modes", run: (r) => r.view.picker.open() },
  { key: "q", label: "card.key.defer", row: "tools", help: "card.help.defer", run: (r) => r.defer() },
  { key: "s", label: "card.key.skip", row: "moves", help: "card.help.skip", run: (r) => r.skip() },
  { key: "z", label: "card.key.undo", row: "moves", always: true, help: "card.help.undo", run: (r) => r.undo() },
  { key: "ArrowLeft", shown: "←", row: "moves", always: true, repeats: true, help: "card.help.previous_record", run: (r) => r.move(-1) },
  { key: "ArrowRight", shown: "→", row: "moves", repeats: true, help: "card.help.next_record", run: (r) => r.move(1) },
  { key: "v", label: "card.key.render", row: "moves", help: "card.help.render", run: (r) => r.toggleRendering() },
  { key: "g", label: "card.key.guide", row: "moves", always: true, help: "card.help.guide", run: (r) => r.toggleGuidelines() },
  { key: "?", label: "card.key.keys", row: "moves", always: true, help: "card.help.keys", run: (r) => r.view.help.showModal() },
  { key: "j", label: "card.key.next_turn", onTimeline: true, repeats: true, help: "card.help.next_turn", run: (r) => r.view.timelines.forEach((each) => each.step(1)) },
  { key: "k", label: "card.key.previous_turn", onTimeline: true, repeats: true, help: "card.help.previous_turn", run: (r) => r.view.timelines.forEach((each) => each.step(-1)) },
  { key: "Home", onTimeline: true, help: "card.help.first_turn", run: (r) => r.view.timelines.forEach((each) => each.goTo(0)) },
  { key: "End", onTimeline: true, help: "card.help.last_turn", run: (r) => r.view.timelines.forEach((each) => each.goTo(each.turns.length - 1)) },
  { key: "o", label: "card.key.unfold", onTimeline: true, help: "card.help.unfold", run: (r) => r.view.timelines.forEach((each) => each.toggleFolds()) },
  { key: "f", label: "card.key.first_wrong", onTimeline: true, help: "card.help.first_wrong", run: (r) => r.markTurn() },
  { key: "t", help: "card.help.subtype", run: (r) => r.view.form.edit("subtype") },
  { key: "w", help: "card.help.cause", run: (r) => r.view.form.edit("cause") },
  { key: "a", help: "card.help.second_category", run: (r) => r.view.form.edit("second_category") },
  { key: "r", help: "card.help.reuse", run: (r) => r.reuse() },
];

const WINNER_KEYS = [
  ["1", "first", "card.pair.left_is_better"],
  ["0", "tie", "card.pair.tie"],
  ["2", "second", "card.pair.right_is_better"],
];

// For two outputs of which the better is asked.
export const PAIR_KEYS = [
  ...WINNER_KEYS.map(([key, winner, label]) => ({ key, label, winner, row: "verdicts", help: label, run: (r) => r.prefer(winner) })),
  ...KEYS.filter(({ row }) => row === "moves"),
  ...KEYS.filter(({ onTimeline, key }) => onTimeline && key !== "f").map((action) => ({ ...action, row: action.label && "tools" })),
  { key: "Enter", help: "card.end.go_back", run: (r) => r.deck.current || r.confirm() },
];

export function winnerName(winner) {
  return words(PAIR_KEYS.find((action) => action.winner === winner).label);
}

const CONTROLS = "button, a, summary, input, [role=button], [role=tab], [role=slider]";

export function listenForKeys(actions, perform, hasTimeline, signal) {
  let tabbing = false; // A control that was clicked keeps the focus, but only one that was tabbed to keeps Enter.
  const onKey = (event) => {
    if (event.key === "Tab") tabbing = true;
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    const pressed = pressedKey(event);
    const target = event.composedPath()[0];
    const selecting = target.matches?.(".generation[contenteditable]"); // Only the keys that move a caret belong to it.
    if (selecting ? /^(Arrow|Home|End)/.test(pressed) : target.closest?.(TYPING)) return;
    const action = actions.find(({ key }) => key === pressed);
    if (!action || (action.onTimeline && !hasTimeline()) || (event.shiftKey && pressed.startsWith("Arrow"))) return;
    if (pressed === "Enter" && (event.isComposing || (tabbing && target.closest?.(CONTROLS)))) return;
    event.preventDefault();
    event.stopPropagation(); // Streamlit has its own uses for `c` and `r`.
    if (!event.repeat || action.repeats) perform(action);
  };
  addEventListener("keydown", onKey, { capture: true, signal });
  addEventListener("pointerdown", () => (tabbing = false), { capture: true, signal });
}
