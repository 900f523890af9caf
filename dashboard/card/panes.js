import { el, fold } from "./dom.js";
import { arranged, column, linesOf } from "./layout.js";
import { recordText, writtenText } from "./text.js";
import { words } from "./words.js";

// The record itself, as panes.

export function pane(title, body, style = "") {
  return el(
    "section",
    { class: `pane ${style}` },
    el("h2", {}, title),
    el("div", { class: "scroll", tabindex: 0, role: "group", "aria-label": title }, body),
  );
}

// `trees` holds the rendered form of each text that is to be shown so.
export function recordPanes(card, spans, editor, timeline, trees) {
  const findings = card.pre_label?.findings ?? [];
  const layers = (field) =>
    findings
      .filter((finding) => finding[field])
      .map((finding) => ({ span: finding[field], style: finding.category === card.pre_label.category ? "evidence" : "aside" }));
  const part = (node, ...texts) => ({ node, lines: linesOf(...texts) });
  const given = [
    card.context && part(pane(words("card.pane.context"), recordText(card.context, trees.context, layers("passage"))), card.context),
    card.reference != null && part(pane(words("card.pane.reference"), recordText(card.reference, trees.reference), "minor"), card.reference),
    ...card.expected.map(([title, body]) => part(pane(title, writtenText(body), "minor"), body)),
    card.tools.length > 0 && part(pane(words("card.pane.tools"), card.tools.map(offeredTool), "minor"), ...card.tools.flatMap(({ name, description }) => [name, description, " "])),
  ].filter(Boolean);
  const outputPart = (title, { generation, tool_calls }, body, style) =>
    part(pane(title, [body, tool_calls.map(toolCall)], style), generation, ...tool_calls.map((call) => call.arguments));
  const beside = card.beside && outputPart(words("card.pane.output_of", card.beside), card.beside, recordText(card.beside.generation, trees.beside));
  if (timeline) {
    const calls = timeline.expectedCalls && pane(words("card.pane.expected_calls"), timeline.expectedCalls.node);
    const side = [calls, beside?.node, ...given.map(({ node }) => node), editor].filter(Boolean);
    return el("div", { class: "record" }, el("div", { class: "row" }, column("conversation", timeline.node), side.length > 0 && column("", side)));
  }
  const marked = spans.map((span) => ({ span, style: "marked" }));
  const body = [
    card.error && el("p", { class: "failure" }, words("card.call_failed", card)),
    recordText(card.generation, trees.generation, [...layers("span"), ...marked], "generation"),
    !card.generation.trim() && !card.tool_calls.length && absent(words("card.empty_output")),
  ];
  const prompt = part(pane(words("card.pane.prompt"), conversation(card, trees.prompt)), card.prompt, ...card.history.flatMap(([title, text]) => [title, text]));
  const output = outputPart(beside ? words("card.pane.output_of", card) : words("card.pane.output"), card, body, "output");
  return arranged([prompt, ...given], [beside ? [beside] : [], [output], editor ? [{ node: editor, lines: output.lines }] : []]);
}

// Brings each pane's evidence, or the prompt under a long system message, into sight.
export function revealEvidence(root) {
  const moves = [...root.querySelectorAll(".pane:not(.timeline) > .scroll")].map((box) => {
    const target = box.querySelector("mark.evidence") ?? box.querySelector("mark, .last-turn");
    const hidden = target && target.offsetTop + target.offsetHeight > box.clientHeight;
    return [box, hidden ? target.offsetTop - box.clientHeight / 4 : 0];
  });
  for (const [box, top] of moves) if (top > 0) box.scrollTop = top;
}

export function guidelinesColumn(guidelines) {
  const body = guidelines.map(([title, guideline]) => [title && el("h3", {}, title), writtenText(guideline)]);
  return column("guidelines", pane(words("card.pane.guidelines"), body.length ? body : absent(words("card.no_guidelines"))));
}

function conversation(card, tree) {
  const prompt = card.prompt ? recordText(card.prompt, tree) : absent(words("card.no_prompt"));
  if (!card.history.length) return prompt;
  const turns = card.history.map(([title, text]) => el("div", { class: "turn" }, el("h3", {}, title), writtenText(text)));
  return [turns, card.prompt && el("div", { class: "last-turn" }, el("h3", {}, words("card.role.user")), prompt)];
}

function toolCall(call) {
  return el("div", { class: "tool-call" }, el("strong", {}, words("card.calls_tool", call)), writtenText(call.arguments));
}

function offeredTool({ name, description, parameters }) {
  const schema = parameters && fold(words("card.parameters"), parameters, writtenText(parameters));
  return el("div", { class: "tool" }, el("code", {}, name), description && writtenText(description), schema);
}

function absent(sentence) {
  return el("p", { class: "quiet" }, sentence);
}
