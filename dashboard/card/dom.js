// Every string reaches the page as a text node: nothing here parses markup.

const PREVIEW = 200; // Characters of a folded text, of which one line shows.

// `tag` may be an element that is already made.
export function el(tag, attributes = {}, ...children) {
  const node = typeof tag === "string" ? document.createElement(tag) : tag;
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) node.addEventListener(name.slice(2), value);
    else if (value !== false && value != null) node.setAttribute(name, value === true ? "" : value);
  }
  return fill(node, ...children);
}

export function fill(node, ...children) {
  node.replaceChildren(...children.flat(Infinity).filter(Boolean));
  return node;
}

// Leaves an unchanged message alone: redrawing it would repeat it to a screen reader and drop the focus.
export function refill(node, children) {
  const next = el("div", {}, children);
  if (next.textContent !== node.textContent) fill(node, [...next.childNodes]);
}

export function fold(title, whole, body) {
  const preview = el("span", { class: "preview" }, whole.slice(0, PREVIEW * 2).replace(/\s+/g, " ").slice(0, PREVIEW));
  return el("details", {}, el("summary", {}, el("span", { class: "fold-title" }, title), preview), body);
}

export function keyButton(key, label, onclick, attributes = {}) {
  return el("button", { type: "button", onclick, ...attributes }, key && el("kbd", {}, key), label && el("span", {}, label));
}
