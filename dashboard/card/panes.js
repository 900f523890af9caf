import { el, fold } from "./dom.js";
import { FULL_LINES, arranged, column, linesOf } from "./layout.js";
import { recordText, writtenText } from "./text.js";
import { words } from "./words.js";

// The record itself, as panes.

function pane(title, body, style = "") {
  return el(
    "section",
    { class: `pane ${style}` },
    el("h2", {}, title),
    el("div", { class: "scroll", tabindex: 0, role: "group", "aria-label": title }, body),
  );
}

// The titles of a card's own output and of the one beside it.
export function sideTitles(card, pairs) {
  return pairs ? [words("card.pair.left"), words("card.pair.right")] : [card, card.beside].map((side) => words("card.pane.output_of", side));
}

export function besideTrees(trees) {
  return Object.fromEntries(Object.entries(trees).flatMap(([name, tree]) => (name.startsWith("beside.") ? [[name.slice("beside.".length), tree]] : [])));
}

// `trees` holds the rendered form of each text that is to be shown so.
export function recordPanes(card, spans, editor, { timeline, besideTimeline, trees }, pairs) {
  const { beside } = card;
  const findings = card.pre_label?.findings ?? [];
  const layers = (field) =>
    findings
      .filter((finding) => finding[field])
      .map((finding) => ({ span: finding[field], style: finding.category === card.pre_label.category ? "evidence" : "aside" }));
  const part = (node, ...texts) => ({ node, lines: linesOf(...texts) });
  const context = (text, tree, passages) => text && part(pane(words("card.pane.context"), recordText(text, tree, passages)), text);
  const ownContext = context(card.context, trees.context, layers("passage"));
  const contextsDiffer = beside?.context != null; // Then each stands above its own output.
  const given = [
    !contextsDiffer && ownContext,
    card.reference != null && part(pane(words("card.pane.reference"), recordText(card.reference, trees.reference), "minor"), card.reference),
    ...card.expected.map(([title, body]) => part(pane(title, writtenText(body), "minor"), body)),
    card.tools.length > 0 && part(pane(words("card.pane.tools"), card.tools.map(offeredTool), "minor"), ...card.tools.flatMap(({ name, description }) => [name, description, " "])),
  ].filter(Boolean);
  const output = (title, side, shownAs, text, style) => {
    if (shownAs) return { node: shownAs.node, lines: FULL_LINES };
    const { error, generation, tool_calls } = side;
    const failure = error && el("p", { class: "failure" }, words("card.call_failed", side));
    const empty = !generation.trim() && !tool_calls.length && absent(words("card.empty_output"));
    return part(pane(title, [failure, text(), empty, tool_calls.map(toolCall)], style), generation, ...tool_calls.map((call) => call.arguments));
  };
  const [title, besideTitle] = beside ? sideTitles(card, pairs) : [words("card.pane.output")];
  const marked = spans.map((span) => ({ span, style: "marked" }));
  const ownText = () => recordText(card.generation, trees.generation, [...layers("span"), ...marked], "generation");
  const own = [contextsDiffer && ownContext, output(title, card, timeline, ownText, "output")].filter(Boolean);
  const theirs = besideTrees(trees);
  const besideText = () => recordText(beside.generation, theirs.generation);
  const other = beside ? [context(beside.context, theirs.context), output(besideTitle, beside, besideTimeline, besideText, pairs ? "output" : "")].filter(Boolean) : [];
  const nodes = (parts) => parts.map(({ node }) => node);
  if (timeline) {
    const calls = timeline.expectedCalls && pane(words("card.pane.expected_calls"), timeline.expectedCalls.node);
    const side = [calls, ...nodes(given), editor].filter(Boolean);
    const conversations = (pairs ? [own, other] : [other, own]).filter((parts) => parts.length).map((parts) => column("conversation", nodes(parts)));
    return el("div", { class: "record" }, el("div", { class: "row" }, conversations, side.length > 0 && column("", side)));
  }
  const prompt = part(pane(words("card.pane.prompt"), conversation(card, trees.prompt)), card.prompt, ...card.history.flatMap(([title, text]) => [title, text]));
  // The two of a pair are equally wide, whatever their lengths.
  if (pairs) return arranged([prompt, ...given], [own, other].map((parts) => parts.map(({ node }) => ({ node, lines: FULL_LINES }))));
  return arranged([prompt, ...given], [other, own, editor ? [{ node: editor, lines: own.at(-1).lines }] : []]);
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
