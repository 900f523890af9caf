import { el } from "./dom.js";

// Where the panes go. Sizes come from the length of each text, so nothing is measured or drawn twice.

const LINE = 60; // Characters of a line in a narrow column.
const STRIP_LINES = 5;
export const FULL_LINES = 60; // A text of this many lines needs all the width that it can get.

export function linesOf(...texts) {
  const lines = texts.filter(Boolean).flatMap((text) => text.slice(0, LINE * FULL_LINES).split("\n"));
  // Kana, kanji and hangul are twice as wide.
  const width = (line) => line.length + (line.match(/[\u2e80-\ud7af\uff00-\uff60]/g)?.length ?? 0);
  return lines.reduce((sum, line) => sum + Math.max(Math.ceil(width(line) / LINE), 1), 0);
}

// Each part is {node, lines}. Short inputs stand in a strip above; the long ones and the outputs share the width below.
export function arranged(inputs, outputs) {
  const short = inputs.filter(({ lines }) => lines <= STRIP_LINES);
  const long = inputs.filter((part) => !short.includes(part));
  const groups = [long, ...outputs].filter((parts) => parts.length);
  const width = (parts) => Math.sqrt(Math.min(Math.max(parts.reduce((sum, { lines }) => sum + lines, 0), FULL_LINES / 5), FULL_LINES));
  const columns = groups.map((parts) => {
    const node = column("", parts.map((part) => part.node));
    node.style.flexGrow = width(parts);
    return node;
  });
  const strip = short.length > 0 && el("div", { class: "strip" }, short.map(({ node }) => node));
  return el("div", { class: "record" }, strip, el("div", { class: "row" }, columns));
}

export function column(style, ...panes) {
  return el("div", { class: `column ${style}` }, panes);
}
