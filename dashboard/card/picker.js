import { el, fill, keyButton } from "./dom.js";
import { isComposing } from "./keyboard.js";
import { swatch } from "./label.js";
import { foldedName, isOwnMark, marksOn, modeNamed } from "./marks.js";
import { words } from "./words.js";

// The list of failure modes that narrows as you type. It leaves most of the record in sight.

export class Picker {
  constructor(review, leave) {
    Object.assign(this, { review, leave });
    this.search = el("input", { type: "text", autocomplete: "off", dir: "auto", oninput: () => this.draw(0) });
    this.list = el("ul", { onmousedown: (event) => event.preventDefault() });
    this.hint = el("p", { class: "quiet", role: "status" });
    this.node = el("div", { class: "picker", role: "dialog", hidden: true, onkeydown: (event) => this.onKey(event) }, this.search, this.list, this.hint);
    // Going to another window, such as to copy a name, keeps it open.
    this.node.addEventListener("focusout", ({ relatedTarget }) => (this.node.hidden = document.hasFocus() && !this.node.contains(relatedTarget)));
  }

  open() {
    this.node.ariaLabel = words("card.modes.title");
    Object.assign(this.search, { value: "", maxLength: this.review.setup.longest_name, ariaLabel: words("card.modes.search"), placeholder: words("card.modes.search") });
    this.node.hidden = false;
    this.draw(0);
    this.search.focus({ preventScroll: true });
  }

  close() {
    if (this.node.hidden) return;
    this.leave();
    this.node.hidden = true;
  }

  onKey(event) {
    if (isComposing(event)) return;
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (event.key === "Escape") this.close();
    else if (event.target !== this.search) return;
    else if (step) this.draw(Math.min(Math.max(this.cursor + step, 0), this.found.length - 1));
    else if (event.key === "Enter") this.choose(this.found[this.cursor], !event.shiftKey);
    else return;
    event.preventDefault();
  }

  // Those with every typed word in their name come first, then those with it in their definition, then a new one.
  matches() {
    const { setup, proposed, outbox } = this.review;
    const typed = this.search.value.trim().replace(/\s+/g, " ");
    const has = (text) => foldedName(typed).split(" ").every((word) => foldedName(text).includes(word));
    const unsent = outbox.entries().filter(({ create_under, mode }) => create_under && !modeNamed(setup, mode));
    const modes = [...setup.modes, ...unsent.map(({ mode, create_under }) => ({ name: mode, definition: "", category: create_under }))];
    const exact = typed && modeNamed({ ...setup, modes }, typed);
    const found = [exact, ...modes.filter(({ name }) => has(name)), ...modes.filter(({ name, definition }) => has(`${name} ${definition}`))];
    const category = setup.categories[proposed.category]?.fails ? proposed.category : "other";
    return [...new Set(found), typed && !exact && { name: typed, category, isNew: true }].filter(Boolean);
  }

  // Choosing the same answer again takes it back.
  choose(mode, present) {
    if (!mode) return;
    this.close();
    this.review.markMode(mode, this.own.get(mode.name) === present ? null : present);
  }

  draw(cursor) {
    const { setup, deck } = this.review;
    const own = marksOn(deck.current, this.review).filter((mark) => isOwnMark(mark, setup));
    Object.assign(this, { cursor, found: this.matches(), own: new Map(own.map(({ mode, present }) => [mode, present])) });
    const rows = this.found.map((mode, index) => {
      const category = setup.categories[mode.category];
      const name = mode.isNew ? words("card.modes.create", mode) : mode.name;
      const button = (present, id) => keyButton("", words(id), () => this.choose(mode, present), { "aria-pressed": String(this.own.get(mode.name) === present) });
      const about = el("div", {}, el("strong", {}, name), el("p", { class: "quiet", title: mode.definition }, mode.definition || category.name));
      return el("li", { "aria-current": index === cursor && "true" }, swatch(category), about, button(true, "card.modes.present"), button(false, "card.modes.absent"));
    });
    fill(this.list, rows);
    rows[cursor]?.scrollIntoView({ block: "nearest" });
    this.hint.textContent = rows.length ? words("card.modes.hint", this.found[cursor]) : words("card.modes.none");
  }
}
