import { el, fold } from "./dom.js";
import { recordText, writtenText } from "./text.js";
import { words } from "./words.js";

// One turn of a timeline, and its calls.

export function turnNode(turn, body, picture) {
  const { calls = [], images = [], findings = [] } = turn;
  const empty = !turn.text.trim() && !calls.length && !images.length;
  return el(
    "li",
    { class: `step ${findings.some(({ leads }) => leads) ? "found" : ""}`, "data-role": turn.role },
    el("h3", {}, turn.title, turn.is_error && el("span", { class: "chip bad" }, words("card.tool_error"))),
    findings.map(({ reason }) => el("p", { class: "finding" }, reason)),
    turn.thinking && fold(words("card.thinking"), turn.thinking, writtenText(turn.thinking, [], "quiet")),
    turn.folded ? fold(words("card.lines", { count: turn.text.split("\n").length }), turn.text, body) : body,
    empty && el("p", { class: "quiet" }, words("card.empty")),
    images.map((image) => (image.digest ? picture(image.digest) : el("p", { class: "address" }, words("timeline.linked_image", image)))),
    calls.map((call) => callNode(call, words("card.calls_tool", call))),
  );
}

// `marked` are the reviewer's own spans, which only the reply has.
export function turnText(turn, tree, marked) {
  const found = (turn.findings ?? []).filter(({ span }) => span).map(({ span, leads }) => ({ span, style: leads ? "evidence" : "aside" }));
  const layers = [...found, ...(marked ?? []).map((span) => ({ span, style: "marked" }))];
  return recordText(turn.text, tree, layers, marked ? "generation" : turn.is_json ? "code" : "");
}

// The text that a correction starts from. A call is written as training exports read it.
export function textToCorrect(card, failedTurn) {
  const turn = card.timeline?.turns[failedTurn];
  if (!turn?.calls) return turn?.text ?? card.generation;
  const calls = turn.calls.map((call) => `{"name": ${JSON.stringify(call.name)}, "arguments": ${call.arguments.trim() || "{}"}}`);
  return calls.length > 1 ? `[${calls.join(",\n")}]` : calls[0];
}

export function callNode(call, title, link) {
  const body = call.arguments == null ? el("p", { class: "quiet" }, words("card.any_arguments")) : writtenText(call.arguments);
  const status = call.status && el("span", { class: `chip ${{ matched: "good", rejected: "" }[call.status] ?? "bad"}` }, call.status_text);
  return el(
    "div",
    { class: "tool-call" },
    el("p", { class: "call-name" }, el("strong", {}, title), status, link),
    call.differences.map((difference) => el("p", { class: "difference" }, difference)),
    call.folded ? fold(words("card.arguments"), call.arguments, body) : body,
  );
}
