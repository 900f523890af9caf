import { el, fill, refill } from "../card/dom.js";
import { TYPING, pressedKey } from "../card/keyboard.js";
import { Link } from "../card/link.js";
import { entryPoint } from "../card/mount.js";
import { Outbox } from "../card/outbox.js";
import { useCatalogue, words } from "../card/words.js";

// An answer is for the record on the screen, and the next one appears at once. The server's replies reorder only the
// records that wait behind it, so no key can land on a record that was not shown.

const ACTIONS = { y: "finder.yes", n: "finder.no", s: "finder.skip", z: "finder.undo" };
const ASK_AGAIN_MS = 3000;

class Finder {
  constructor(setup) {
    Object.assign(this, { setup, done: [], undone: [], outbox: new Outbox(setup), root: el("div", { class: "triage-finder" }) });
    this.link = new Link(setup.stream, this.outbox, this, () => this.draw());
  }

  attach(parent, signal) {
    parent.append(this.root);
    signal.addEventListener("abort", () => this.root.remove());
    addEventListener("keydown", (event) => this.onKey(event), { capture: true, signal });
    this.link.start(signal);
  }

  update({ setup, reply, ...queue }, trigger) {
    this.link.trigger = trigger;
    this.link.receive(reply);
    if (!this.queue || setup.catalogue.locale !== this.setup.catalogue.locale) this.build(setup.catalogue);
    Object.assign(this, { setup, queue });
    this.current ??= this.next();
    this.draw();
    this.link.tick();
  }

  // Each key changes what comes next, even a skip, or an answer that another tab has sent.
  isDue(quietMs) {
    return this.changed || (!this.current && this.queue.records.length > 0 && quietMs >= ASK_AGAIN_MS);
  }

  request() {
    this.changed = false;
    return { fields: { skipped: this.done.filter(({ key }) => key === "s").map(({ record }) => record.key) } };
  }

  next() {
    return this.undone.pop() ?? this.queue.records.find(({ key }) => !this.done.some(({ record }) => record.key === key));
  }

  onKey(event) {
    const key = pressedKey(event);
    if (!ACTIONS[key] || event.ctrlKey || event.metaKey || event.altKey || event.composedPath()[0].closest?.(TYPING)) return;
    event.preventDefault();
    if (!event.repeat) this.perform(key);
  }

  allows(key) {
    return !this.link.notAllowed && Boolean(key === "z" ? this.done.length : this.current);
  }

  perform(key) {
    if (!this.allows(key)) return;
    if (key === "z") {
      const last = this.done.pop();
      if (this.current) this.undone.push(this.current);
      this.current = last.record;
      if (last.key !== "s") this.mark(null);
    } else {
      this.done.push({ record: this.current, key });
      if (key !== "s") this.mark(key === "y");
      this.current = this.next();
    }
    this.changed = true;
    this.draw();
    this.link.tick();
  }

  mark(present) {
    const { mode, source } = this.setup;
    this.outbox.add({ kind: "mark", key: this.current.key, mode: mode.name, mode_id: mode.id, present, source });
  }

  build(catalogue) {
    useCatalogue(catalogue);
    const button = ([key, id]) => [key, el("button", { class: "triage-button", onclick: () => this.perform(key) }, el("kbd", {}, key), words(id))];
    this.buttons = new Map(Object.entries(ACTIONS).map(button));
    this.status = el("span", { class: "status triage-quiet", role: "status" });
    this.warnings = el("div", { role: "alert" });
    this.note = el("div", { class: "triage-quiet" });
    this.sides = el("div", { class: "sides" });
    this.recordLink = el("a", { class: "triage-quiet", target: "_blank" }, words("finder.open"));
    const bar = el("div", { class: "bar" }, el("strong", {}, words("finder.question")), [...this.buttons.values()], this.status);
    fill(this.root, bar, this.warnings, this.note, this.sides, this.recordLink);
    this.shown = undefined;
  }

  draw() {
    const { current, queue, root, link } = this;
    Object.assign(root.dataset, { key: current?.key ?? "", unsaved: this.outbox.size });
    for (const [key, button] of this.buttons) button.disabled = !this.allows(key);
    this.status.textContent = `${queue.status} · ${link.savedState}`;
    refill(this.warnings, link.warnings());
    // A note is about the server's list, which may be ahead of the screen or behind it.
    const inStep = Boolean(current) === Boolean(queue.records.length);
    this.note.textContent = inStep ? queue.note : current ? "" : words("finder.waiting");
    if (this.shown === root.dataset.key) return; // Keeps the place that the reader has scrolled to.
    this.shown = root.dataset.key;
    Object.assign(this.recordLink, { hidden: !current || this.setup.source === "audit", href: `./record?key=${this.shown}` });
    const part = ([heading, text]) => [el("div", { class: "triage-label" }, heading), el("div", { class: "triage-text" }, text)];
    const side = (parts) => parts.length > 0 && el("div", { class: "triage-block", tabindex: 0 }, parts.map(part));
    fill(this.sides, current?.sides.map(side));
  }
}

export default entryPoint((setup) => new Finder(setup));
