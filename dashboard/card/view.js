import { el, fill, keyButton, refill } from "./dom.js";
import { flagIsSet } from "./draft.js";
import { Form } from "./form.js";
import { pressedKey } from "./keyboard.js";
import { winnerName } from "./keys.js";
import { labelName, labelSummary, swatch } from "./label.js";
import { warning } from "./link.js";
import { markChips, marksOn } from "./marks.js";
import { isPageField } from "./page.js";
import { besideTrees, guidelinesColumn, recordPanes, revealEvidence, sideTitles } from "./panes.js";
import { Picker } from "./picker.js";
import { ending, progress } from "./status.js";
import { Timeline } from "./timeline.js";
import { words } from "./words.js";

// The card's frame. It draws a Review and changes nothing in it.

const NO_TREES = {};

export class View {
  constructor(review) {
    this.review = review;
    this.drawn = {};
    this.form = new Form(review, () => this.focus());
    this.picker = new Picker(review, () => this.focus());
    this.facts = el("div", { class: "facts" });
    this.progress = el("div", { class: "progress" });
    this.saved = el("span", { class: "saved" });
    this.warnings = el("div", { class: "warnings", role: "alert" });
    this.columns = el("div", { class: "columns" });
    this.summary = el("div", { class: "summary", tabindex: 0, role: "group" });
    this.label = el("div", { class: "label" }, this.summary, this.form.node, this.picker.node);
    this.message = el("span", { class: "message quiet", role: "status" });
    this.keys = el("div", { class: "keys" });
    this.help = el("dialog", { onclose: () => this.focus() });
    this.help.addEventListener("keydown", (event) => pressedKey(event) === "?" && this.help.close());
    const top = el("div", { class: "top" }, this.facts, this.message, this.progress, this.saved);
    this.root = el("div", { class: "triage-card", tabindex: -1 }, top, this.warnings, this.columns, this.label, this.keys, this.help);
    // A click must neither clear the selection that is about to be marked nor leave the focus in a field.
    this.keys.addEventListener("mousedown", (event) => {
      event.preventDefault();
      if (document.activeElement !== this.generation) this.focus();
    });
  }

  attach(parent, signal) {
    parent.append(this.root);
    this.drawn = {}; // Panes that were off the page have lost their scroll positions.
    signal.addEventListener("abort", () => {
      this.timelines.forEach((each) => each.close());
      this.root.remove();
    });
  }

  get generation() {
    return this.columns.querySelector(".generation");
  }

  get timelines() {
    return [this.timeline, this.besideTimeline].filter(Boolean);
  }

  get selecting() {
    return document.activeElement === this.generation && this.generation.isContentEditable;
  }

  focus() {
    this.root.focus({ preventScroll: true });
  }

  // Takes the rest of the window, whatever the page puts above the card.
  fit() {
    let top = this.root.getBoundingClientRect().top;
    for (let node = this.root.parentElement; node; node = node.parentElement) top += node.scrollTop;
    this.root.style.setProperty("--top", `${Math.round(top)}px`);
  }

  // Without an id, it clears the message.
  say(id, values) {
    this.said = id;
    this.message.textContent = this.message.title = id ? words(id, values) : "";
  }

  drawPause() {
    if (isPageField(document.activeElement)) this.say("card.say.paused");
    else if (this.said === "card.say.paused") this.say();
  }

  drawSetup() {
    const { actions } = this.review;
    const { categories } = this.review.setup;
    const describe = ({ help, category }) => (help ? words(help) : words("card.help.category", categories[category]));
    this.summary.ariaLabel = words("card.proposed_label");
    this.help.ariaLabel = words("card.key.keys");
    this.buttons = new Map();
    for (const action of actions.filter(({ row }) => row)) {
      const attributes = { title: describe(action), "data-key": action.key, "aria-label": !action.label && describe(action) };
      const button = keyButton(action.shown ?? action.key, action.label && words(action.label), () => this.review.perform(action), attributes);
      if (action.category) button.style.setProperty("--category", categories[action.category].color);
      this.buttons.set(action, button);
    }
    const row = (name) => el("div", { class: name }, actions.filter((action) => action.row === name).map((action) => this.buttons.get(action)));
    fill(this.keys, row("verdicts"), row("tools"), row("moves"));
    const entries = actions.map((action) =>
      el("div", {}, el("dt", {}, el("kbd", {}, action.shown ?? action.key)), el("dd", {}, action.category && swatch(categories[action.category]), describe(action))),
    );
    fill(this.help, el("header", {}, el("h2", {}, words("card.key.keys")), keyButton("Esc", words("card.close"), () => this.help.close())), el("dl", {}, entries));
    this.form.offer(this.review.setup);
  }

  get trees() {
    return (this.review.rendering && this.review.deck.current?.trees) || NO_TREES;
  }

  // The record on screen has been fetched again, or is now to be shown in its other form.
  get outdated() {
    return this.trees !== this.drawn.trees || this.card?.edition !== this.drawn.edition;
  }

  drawRecord() {
    const { deck, setup, proposed, guidelinesOpen } = this.review;
    const card = deck.current;
    const same = card === this.card;
    const anew = !same || this.outdated;
    const correcting = same && document.activeElement === this.form.fields.correction;
    const scrolled = same && !(anew && this.timelines.length) ? [...this.columns.querySelectorAll(".scroll")].map((box) => box.scrollTop) : null;
    if (this.columns.contains(document.activeElement)) this.focus();
    if (!same) this.picker.close();
    if (anew) this.openTimelines(card, same);
    this.timeline?.show(proposed);
    this.card = card;
    this.drawn = { trees: this.trees, edition: card?.edition };
    this.label.hidden = !card || Boolean(setup.pairs);
    this.ending = el("div", { class: "column" });
    const editor = card && proposed.correction != null && this.form.editor;
    fill(this.columns, card ? recordPanes(card, proposed.spans ?? [], editor, this, setup.pairs) : this.ending, guidelinesOpen && guidelinesColumn(setup.guidelines));
    if (card) {
      Object.assign(this.root.dataset, { recordId: card.id ?? card.key, recordKey: card.key });
      const answer = card.answer && answerText(card.answer, setup);
      const facts = [card.version, ...card.facts].filter(Boolean).map((fact) => el("span", { class: "chip", title: fact }, fact));
      const name = setup.pairs ? el("span", { class: "quiet hint" }, words("card.pair.hidden")) : el("strong", { title: card.id }, card.id ?? words("card.no_id"));
      fill(this.facts, name, answer && el("span", { class: "chip answer" }, answer), facts);
    } else {
      delete this.root.dataset.recordId;
      delete this.root.dataset.recordKey;
      fill(this.facts);
    }
    this.drawLabel();
    this.drawStatus();
    if (scrolled) this.columns.querySelectorAll(".scroll").forEach((box, index) => (box.scrollTop = scrolled[index] ?? 0));
    else this.reveal();
    if (correcting) this.form.edit("correction");
  }

  reveal() {
    revealEvidence(this.columns);
    this.timelines.forEach((each) => each.reveal());
  }

  // The same card keeps its place. Two conversations open at the same turn: the first that differs, if none is at fault.
  openTimelines(card, same) {
    const { review, trees } = this;
    const { pairs } = review.setup;
    const opening = review.proposed.failed_turn ?? card?.timeline?.finding_turn ?? card?.beside?.first_difference;
    const [own, other] = same ? [this.timeline?.cursor, this.besideTimeline?.cursor] : [opening, opening];
    const [title, besideTitle] = card?.beside ? sideTitles(card, pairs) : [words("card.pane.conversation")];
    this.timelines.forEach((each) => each.close());
    this.timeline = card?.timeline && new Timeline(card, review, { title, cursor: own, trees, reviewed: !pairs });
    this.besideTimeline = card?.beside?.timeline && new Timeline(card.beside, review, { title: besideTitle, cursor: other, trees: besideTrees(trees) });
  }

  drawLabel() {
    const { deck, setup, proposed, guidelinesOpen, rendering } = this.review;
    const card = deck.current;
    for (const [action, button] of this.buttons) {
      button.disabled = (!card && !action.always) || (action.key === "Enter" && !proposed.category);
      if (action.onTimeline) button.hidden = !this.timelines.length;
      if (action.winner) button.setAttribute("aria-pressed", action.winner === card?.answer?.winner);
      if (action.flag) button.setAttribute("aria-pressed", Boolean(card) && flagIsSet(card, proposed, action.flag));
      if (action.key === "g") button.setAttribute("aria-pressed", guidelinesOpen);
      if (action.key === "v") button.setAttribute("aria-pressed", rendering);
      if (action.category) button.classList.toggle("proposed", action.category === proposed?.category);
    }
    if (!card || setup.pairs) return;
    fill(this.summary, labelSummary(card, proposed, setup.categories, markChips(marksOn(card, this.review), setup), () => this.review.reuse()));
    this.label.style.setProperty("--category", setup.categories[proposed.category]?.color ?? "var(--line)");
    this.form.show(proposed);
  }

  drawStatus() {
    const { review } = this;
    fill(this.progress, progress(review));
    this.saved.textContent = review.link.savedState;
    this.root.dataset.unsaved = review.outbox.size;
    const taken = review.deck.current?.taken && !review.deck.current.answer;
    refill(this.warnings, [review.link.warnings(() => this.focus()), taken && warning(words("card.taken"))]);
    if (!this.card) refill(this.ending, [ending(review, () => review.confirm())]);
  }

  // Gives the output a caret, so that a span can be selected without a mouse.
  selectByKeyboard() {
    this.timeline?.goTo(this.timeline.reply_turn);
    const text = this.generation;
    text.contentEditable = "true";
    Object.assign(text, { spellcheck: false, role: "textbox", ariaLabel: words("card.select_to_mark") });
    text.onbeforeinput = (event) => event.preventDefault();
    text.addEventListener("compositionstart", () => this.focus()); // An input method's text cannot be refused.
    text.onblur = () => {
      if (this.said === "card.say.selecting") this.say();
      queueMicrotask(() => text.isConnected && this.drawRecord());
    };
    text.onkeydown = (event) => {
      if (pressedKey(event) === "Escape") this.focus();
    };
    this.say("card.say.selecting");
    text.focus();
  }
}

function answerText({ kind, verdict, winner }, { categories }) {
  if (kind === "deferral") return words("card.deferred");
  return words("card.your_verdict", { label: winner ? winnerName(winner) : labelName(categories, verdict) });
}
