import { el } from "./dom.js";

// Spans count code points, as Python does. JavaScript strings count UTF-16 units, so an emoji is two of those.

// Text nodes and <mark>s for `text`, with <code> for the spans of `code`. Each layer is {span, style}; layers may overlap.
export function highlighted(text, layers, code) {
  if (!layers.length && !code.length) return [text];
  const points = Array.from(text);
  const edges = [...layers.flatMap(({ span }) => span), ...code.flat()].filter((edge) => edge > 0 && edge < points.length);
  const cuts = [...new Set([0, ...edges, points.length])].sort((a, b) => a - b);
  return cuts.slice(1).map((end, index) => {
    const start = cuts[index];
    const covers = ([from, to]) => from <= start && end <= to;
    const characters = points.slice(start, end).join("");
    const piece = code.some(covers) ? el("code", {}, characters) : characters;
    const styles = new Set(layers.filter(({ span }) => covers(span)).map(({ style }) => style));
    return styles.size ? el("mark", { class: [...styles].join(" ") }, piece) : piece;
  });
}

// The part of the selection that lies inside `node`, or null.
export function selectedSpan(node) {
  const selection = getSelection();
  if (!node || !selection.rangeCount) return null;
  const selected = selection.getRangeAt(0);
  const offset = (container, position) => {
    const before = new Range();
    before.selectNodeContents(node);
    const side = before.comparePoint(container, position);
    if (side < 0) return 0;
    if (side === 0) before.setEnd(container, position);
    return Array.from(before.toString()).length;
  };
  const span = [offset(selected.startContainer, selected.startOffset), offset(selected.endContainer, selected.endOffset)];
  return span[0] < span[1] ? span : null;
}

// Marking inside a marked span removes it; otherwise spans that touch become one.
export function toggledSpan(spans, [start, end]) {
  const around = spans.find(([from, to]) => from <= start && end <= to);
  if (around) return spans.filter((span) => span !== around);
  const touching = spans.filter(([from, to]) => from <= end && start <= to);
  const edges = [start, end, ...touching.flat()];
  const joined = [Math.min(...edges), Math.max(...edges)];
  return [...spans.filter((span) => !touching.includes(span)), joined].sort((a, b) => a[0] - b[0]);
}
