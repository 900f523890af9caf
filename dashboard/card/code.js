// Which parts of a text are code, and so are monospaced.

const FENCED_OR_QUOTED = /^[ \t]*(`{3,}|~{3,})[^`\n]*\n[^]*?(?:^[ \t]*\1|(?![^]))|`[^`\n]+`/gm;
const JSON_LIKE = /^\s*(\{\s*["'}]|\[\s*["'{[])/;
const CODE_LINE = /^(\t| {2,})(?![-*+•] |\d+[.)] )\S|[{};]\s*$|\):\s*$|^(def|class|import|from|#include|SELECT|FROM|WHERE) |^\s*<\/?\w[^>]*>/;
const SAMPLED = 2000; // Characters.

// Whether the whole text is JSON or a program, with no fence around it.
export function isCode(text) {
  if (JSON_LIKE.test(text)) return true;
  const lines = text.slice(0, SAMPLED).split("\n").filter((line) => line.trim());
  return lines.length > 1 && !text.includes("```") && lines.filter((line) => CODE_LINE.test(line)).length > lines.length * 0.6;
}

// Markdown's fenced blocks and inline code, as spans of code points.
export function codeSpans(text) {
  let units = 0;
  let points = 0;
  const pointAt = (index) => {
    points += Array.from(text.slice(units, index)).length;
    units = index;
    return points;
  };
  return Array.from(text.matchAll(FENCED_OR_QUOTED), (found) => [pointAt(found.index), pointAt(found.index + found[0].length)]);
}
