import { codeSpans, isCode } from "./code.js";
import { el } from "./dom.js";
import { highlighted } from "./spans.js";

// A text of the record: as it was written, with its highlights, or rendered.

const MATHML = "http://www.w3.org/1998/Math/MathML";

export function writtenText(text, layers = [], style = "") {
  const whole = isCode(text);
  return el("div", { class: `text ${style} ${whole ? "code" : ""}`, dir: "auto" }, highlighted(text, layers, whole ? [] : codeSpans(text)));
}

// `tree` is from workflows/review/rendering.py, which lets through no tag or attribute that could fetch or run anything.
export function recordText(text, tree, layers, style) {
  if (!tree || isCode(text)) return writtenText(text, layers, style);
  return el("div", { class: "rendered", dir: "auto" }, tree.map((node) => renderedNode(node)));
}

function renderedNode(node, inFormula) {
  if (typeof node === "string") return node;
  const [tag, attributes, children] = node;
  const math = inFormula || tag === "math";
  return el(math ? document.createElementNS(MATHML, tag) : tag, attributes, children.map((child) => renderedNode(child, math)));
}
