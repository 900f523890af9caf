import { el, fill } from "./dom.js";
import { isComposing } from "./keyboard.js";
import { words } from "./words.js";

// The details of a verdict. The fields outlive each record, so a reply from the server never disturbs typing.

export class Form {
  constructor(review, leave) {
    const select = (read) => {
      const field = el("select", {
        onpointerdown: () => (this.picking = true),
        onblur: () => (this.picking = false),
        onchange: () => {
          review.change(read(field.value));
          if (this.picking) leave(); // Someone who tabbed here is still stepping through the options.
        },
      });
      return field;
    };
    const area = (name, attributes) =>
      el("textarea", { dir: "auto", ...attributes, oninput: (event) => review.change({ [name]: event.target.value }) });
    this.fields = {
      subtype: select((value) => (value ? { ...JSON.parse(value), bad_item: false } : { subtype: null })),
      cause: select((value) => ({ cause: value || null })),
      second_category: select((value) => ({ second_category: value || null })),
      note: area("note", { onblur: () => this.ask(false) }),
      correction: area("correction"),
    };
    for (const [name, field] of Object.entries(this.fields)) {
      field.addEventListener("keydown", (event) => {
        const finished = event.key === "Enter" && !event.shiftKey && name !== "correction";
        if (isComposing(event) || !(finished || event.key === "Escape")) return;
        event.preventDefault();
        const asked = finished && this.asking && field.value.trim();
        leave();
        if (asked) review.defer();
      });
    }
    this.titles = new Map();
    const labelled = (key, id, field) => {
      const title = el("span");
      this.titles.set(title, id);
      return el("label", {}, el("span", { class: "quiet" }, el("kbd", { "aria-hidden": "true" }, key), title), field);
    };
    this.node = el(
      "div",
      { class: "form" },
      labelled("t", "card.field.subtype", this.fields.subtype),
      labelled("w", "card.field.cause", this.fields.cause),
      labelled("a", "card.field.second_category", this.fields.second_category),
      this.fields.note,
    );
    this.editor = el("section", { class: "pane editor" }, el("h2"), this.fields.correction);
  }

  offer({ categories, causes }) {
    for (const [node, id] of this.titles) node.textContent = words(id);
    this.fields.note.ariaLabel = words("card.key.note");
    this.ask(this.asking);
    const option = (value, name) => el("option", { value }, name);
    const failures = Object.entries(categories).filter(([, { fails }]) => fails);
    const groups = failures.map(([category, { name, subtypes }]) => {
      const options = Object.entries(subtypes).map(([subtype, entry]) => option(JSON.stringify({ category, subtype }), entry.name));
      return options.length > 0 && el("optgroup", { label: name }, options);
    });
    fill(this.fields.subtype, option("", words("card.field.none")), groups);
    fill(this.fields.cause, option("", words("card.field.not_set")), Object.entries(causes).map(([value, name]) => option(value, name)));
    fill(this.fields.second_category, option("", words("card.field.none")), failures.map(([value, { name }]) => option(value, name)));
  }

  show({ category, subtype, cause, second_category, note, correction, failed_turn }) {
    this.editor.firstChild.textContent = this.fields.correction.ariaLabel = failed_turn == null ? words("card.pane.corrected_output") : words("timeline.corrected_turn", { turn: failed_turn });
    const values = { subtype: subtype && JSON.stringify({ category, subtype }), cause, second_category, note, correction };
    for (const [name, field] of Object.entries(this.fields)) {
      if (field.value !== (values[name] ?? "")) field.value = values[name] ?? "";
    }
  }

  edit(name) {
    const field = this.fields[name];
    field.focus();
    if (field.tagName !== "SELECT") return;
    this.picking = true;
    try {
      field.showPicker();
    } catch {
      // Where the browser will not open the list, Space does.
    }
  }

  ask(asking) {
    this.asking = asking;
    this.fields.note.placeholder = words(asking ? "card.field.question" : "card.key.note");
    if (asking) this.edit("note");
  }
}
