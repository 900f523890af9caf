import { pressedKey } from "../card/keyboard.js";

// An answer is for the record on the screen, and the next one appears at once. The server's replies reorder only the
// records that wait behind it, so no key can land on a record that was not shown.

const ACTIONS = { y: "yes", n: "no", s: "skip", z: "undo" };
const TYPING = "input, textarea, select, [contenteditable], dialog, [role=dialog], [role=listbox], [role=menu]";
const RESEND_AFTER = 3000;
const finders = new WeakMap();

function element(tag, className, ...children) {
  const made = Object.assign(document.createElement(tag), { className });
  made.append(...children);
  return made;
}

class Finder {
  constructor(parent, owner) {
    // Answers that were not acknowledged before a reload are sent again.
    const kept = JSON.parse(sessionStorage.getItem(`triage-finder-${owner}`));
    Object.assign(this, { owner, client: `${Date.now()}-${Math.random()}`, sequence: 0, outbox: [] }, kept);
    this.root = parent.appendChild(element("div", "triage-finder"));
    this.ended = new AbortController();
    const { signal } = this.ended;
    addEventListener("keydown", (event) => this.onKey(event), { capture: true, signal });
    addEventListener("beforeunload", (event) => this.outbox.length && event.preventDefault(), { signal });
  }

  update(data, trigger) {
    if (data.stream !== this.data?.stream) Object.assign(this, { current: null, done: [], undone: [], shown: undefined });
    if (!data.unseen && JSON.stringify(data.labels) !== JSON.stringify(this.data?.labels)) this.build(data.labels);
    Object.assign(this, { data, trigger });
    this.outbox = this.outbox.filter(({ sequence }) => sequence > (data.saved[this.client] ?? 0));
    this.current ??= this.next();
    this.resendSoon();
    this.draw();
  }

  next() {
    return this.undone.pop() ?? this.data.records.find(({ key }) => !this.done.some(({ record }) => record.key === key));
  }

  onKey(event) {
    const action = ACTIONS[pressedKey(event)];
    if (!action || this.data.unseen || event.ctrlKey || event.metaKey || event.altKey || event.composedPath()[0].closest?.(TYPING)) return;
    event.preventDefault();
    if (!event.repeat) this.perform(action);
  }

  perform(action) {
    if (action === "undo") {
      const last = this.done.pop();
      if (!last) return;
      if (this.current) this.undone.push(this.current);
      this.current = last.record;
      if (last.action !== "skip") this.post(action);
    } else {
      if (!this.current) return;
      this.done.push({ record: this.current, action });
      if (action !== "skip") this.post(action);
      this.current = this.next();
    }
    this.draw();
    this.send();
  }

  post(action) {
    const { mode, audit } = this.data;
    this.outbox.push({ sequence: ++this.sequence, mode, audit, key: this.current.key, action });
  }

  send() {
    const skipped = this.done.filter(({ action }) => action === "skip").map(({ record }) => record.key);
    this.trigger("sync", { owner: this.owner, client: this.client, entries: this.outbox, skipped, at: Date.now() });
    this.resendSoon();
  }

  resendSoon() {
    clearTimeout(this.timer);
    const isWaiting = () => this.outbox.length || (!this.current && this.data.records.length);
    this.timer = setTimeout(() => isWaiting() && this.send(), RESEND_AFTER);
  }

  build(labels) {
    this.buttons = {};
    for (const [key, action] of Object.entries(ACTIONS)) {
      const button = element("button", `triage-button ${action}`, element("kbd", "", key), labels[action]);
      button.onclick = () => this.perform(action);
      this.buttons[action] = button;
    }
    this.status = element("span", "status triage-quiet");
    this.status.setAttribute("role", "status");
    this.note = element("div", "triage-quiet");
    this.sides = element("div", "sides");
    this.link = Object.assign(element("a", "triage-quiet", labels.open), { target: "_blank" });
    const bar = element("div", "bar", element("strong", "", labels.question), ...Object.values(this.buttons), this.status);
    this.root.replaceChildren(bar, this.note, this.sides, this.link);
    this.shown = undefined;
  }

  draw() {
    const { current, data, root, client, sequence, outbox } = this;
    sessionStorage.setItem(`triage-finder-${this.owner}`, JSON.stringify({ client, sequence, outbox }));
    if (data.unseen) return root.replaceChildren();
    root.dataset.key = current?.key ?? "";
    root.dataset.unsaved = this.outbox.length;
    for (const [action, button] of Object.entries(this.buttons)) button.disabled = action === "undo" ? !this.done.length : !current;
    this.status.textContent = outbox.length ? `${data.labels.saving} ${data.marked}` : data.marked;
    // A note is about the server's list, which may be ahead of the screen or behind it.
    const inStep = Boolean(current) === Boolean(data.records.length);
    this.note.textContent = inStep ? data.note : current ? "" : data.labels.waiting;
    if (this.shown === root.dataset.key) return; // Keeps the place that the reader has scrolled to.
    this.shown = root.dataset.key;
    this.link.hidden = !current || data.audit;
    this.link.href = `./record?key=${this.shown}`;
    const part = ([heading, text]) => [element("div", "triage-label", heading), element("div", "triage-text", text)];
    const side = (parts) => Object.assign(element("div", "triage-block", ...parts.flatMap(part)), { tabIndex: 0 });
    this.sides.replaceChildren(...(current?.sides ?? []).filter((parts) => parts.length).map(side));
  }

  close() {
    this.ended.abort();
    clearTimeout(this.timer);
    this.root.remove();
  }
}

// Streamlit calls this again with each new `data`, and runs the returned function on leaving.
export default function ({ parentElement, data, setTriggerValue }) {
  if (finders.get(parentElement)?.owner !== data.owner) {
    finders.get(parentElement)?.close();
    finders.set(parentElement, new Finder(parentElement, data.owner));
  }
  finders.get(parentElement).update(data, setTriggerValue);
  return () => {
    if (!parentElement.isConnected) finders.get(parentElement).close();
  };
}
