import { Deck } from "./deck.js";
import { proposal, toggledFlag, verdictOf } from "./draft.js";
import { Extras } from "./extras.js";
import { pressedKey } from "./keyboard.js";
import { KEYS, PAIR_KEYS, listenForKeys, winnerName } from "./keys.js";
import { isDecided, labelName } from "./label.js";
import { Link } from "./link.js";
import { Outbox } from "./outbox.js";
import { closeConnectionDialog, fieldKeepsKeys, watchFields } from "./page.js";
import { Pictures } from "./pictures.js";
import { selectedSpan, toggledSpan } from "./spans.js";
import { Shelf } from "./storage.js";
import { Supply } from "./supply.js";
import { textToCorrect } from "./turns.js";
import { View } from "./view.js";
import { useCatalogue } from "./words.js";

// One person working through a queue, a filter or pairs of outputs: what each key does.

export class Review {
  constructor(setup) {
    this.setup = setup;
    useCatalogue(setup.catalogue);
    this.actions = setup.pairs ? PAIR_KEYS : KEYS;
    this.deck = new Deck();
    this.pictures = new Pictures(this.deck);
    this.extras = new Extras(this);
    this.outbox = new Outbox(setup);
    this.drafts = this.outbox.drafts;
    this.settings = new Shelf(setup.project, "settings", setup.reviewer);
    this.guidelinesOpen = this.settings.get("guidelines") ?? setup.guidelines.length > 0;
    this.rendering = this.settings.get("rendering") ?? false;
    this.supply = new Supply(this);
    this.view = new View(this);
    this.link = new Link(setup.stream, this.outbox, this.supply, () => this.view.drawStatus());
    this.view.drawSetup();
    if (setup.failures_first) this.view.say("card.say.order");
  }

  attach(parent, signal) {
    this.link.start(signal);
    listenForKeys(this.actions, (action) => this.perform(action), () => this.view.timelines.length > 0, signal);
    // The browser's own search finds only what is drawn.
    addEventListener("keydown", (event) => (event.ctrlKey || event.metaKey) && pressedKey(event) === "f" && this.view.timelines.forEach((each) => each.drawAll()), { signal });
    addEventListener("resize", () => this.view.fit(), { signal });
    addEventListener("pointermove", () => this.supply.touch(), { signal });
    for (const type of ["focusin", "focusout"]) addEventListener(type, () => this.view.drawPause(), { signal });
    watchFields(() => this.view.focus(), signal);
    closeConnectionDialog(this.view.root, signal);
    this.view.attach(parent, signal);
    this.show();
    if (!fieldKeepsKeys()) this.view.focus();
    this.view.drawPause();
  }

  // Called with every rerun of the page, most of which bring nothing new.
  update({ setup, reply }, trigger) {
    this.link.trigger = trigger;
    if (JSON.stringify(setup) !== JSON.stringify(this.setup)) {
      if (setup.catalogue.locale !== this.setup.catalogue.locale) this.view.say();
      this.setup = setup;
      useCatalogue(setup.catalogue);
      this.view.drawSetup();
      this.view.drawLabel();
    }
    const received = this.link.receive(reply);
    if (received) this.supply.receive(reply, received.request, setup.edition);
    for (const refused of received?.refused ?? []) {
      if (refused.client === this.outbox.client) this.deck.retract(refused.sequence);
      refused.id = this.deck.cards.find(({ key }) => key === refused.key)?.id;
      this.view.say();
    }
    if (this.deck.current !== this.view.card) this.show();
    else if (this.view.outdated) this.view.drawRecord();
    else this.view.drawStatus();
    if (reply?.again.length) this.view.drawLabel();
    this.view.fit();
    this.link.tick();
  }

  get proposed() {
    return this.deck.current && !this.setup.pairs ? proposal(this.deck.current, this.draft, this.setup) : {};
  }

  get seconds() {
    return (this.view.card?.seconds ?? 0) + (performance.now() - this.shownAt) / 1000;
  }

  show() {
    if (this.view.card) this.view.card.seconds = this.seconds;
    this.shownAt = performance.now();
    this.draft = (this.deck.current && this.drafts.get(this.deck.current.key)) ?? {};
    this.view.drawRecord();
  }

  perform(action) {
    this.supply.touch();
    if (this.view.selecting) {
      if (["m", "Enter"].includes(action.key) && selectedSpan(this.view.generation)) return this.mark();
      this.view.focus();
      if (action.key === "m") return;
    }
    if (this.deck.current || action.always || action.key === "Enter") action.run(this);
    this.link.tick();
  }

  change(changes) {
    this.supply.touch();
    Object.assign(this.draft, changes);
    this.drafts.set(this.deck.current.key, this.draft);
    this.view.drawLabel();
  }

  confirm() {
    if (!this.deck.current) {
      this.deck.show(this.deck.skipped[0]);
      this.show();
    } else if (this.draft.failed_turn != null && this.proposed.category === "no_error") {
      this.view.say("card.say.turn_needs_category");
    } else if (this.proposed.category) {
      this.choose(this.proposed.category, Boolean(this.proposed.bad_item));
    } else {
      this.view.say("card.say.nothing_proposed");
    }
  }

  choose(category, badItem = false) {
    this.save("verdict", verdictOf(this.deck.current, this.proposed, category, badItem));
  }

  reuse() {
    const card = this.deck.current;
    if (!card.reusable) return;
    const { category, subtype, bad_item } = card.reusable.verdict;
    const proposed = { ...card.reusable.verdict, ...this.draft, category, subtype };
    this.save("verdict", verdictOf(card, proposed, category, Boolean(bad_item)), "reused");
  }

  defer() {
    if (this.proposed.note?.trim()) this.save("deferral", verdictOf(this.deck.current, this.proposed, "undetermined", false));
    else this.view.form.ask(true);
  }

  save(kind, verdict, source = "card") {
    if (this.link.notAllowed) return this.view.say("card.say.not_saved");
    const card = this.deck.current;
    const entry = this.outbox.add({
      key: card.key,
      kind,
      verdict,
      source,
      seconds: Math.round(this.seconds * 1000) / 1000,
      queue_id: this.setup.queue_id,
      blind: !card.pre_label,
      shown_category: card.pre_label?.category,
      shown_subtype: card.pre_label?.subtype,
    });
    card.savedDraft = this.draft;
    if (kind === "verdict") this.drafts.remove(card.key);
    this.deck.answer(entry);
    if (kind === "deferral") this.view.say("card.say.last_deferred");
    else this.view.say(isDecided(card) ? "card.say.last_but_decided" : "card.say.last", { label: labelName(this.setup.categories, verdict) });
    this.show();
    this.link.tick();
  }

  prefer(winner) {
    if (this.link.notAllowed) return this.view.say("card.say.not_saved");
    const { key, beside } = this.deck.current;
    this.deck.answer(this.outbox.add({ kind: "pair", key, other: beside.key, winner, seconds: this.seconds }));
    this.view.say("card.say.last", { label: winnerName(winner) });
    this.show();
  }

  undo() {
    const { entry, before } = this.deck.answers.at(-1) ?? {};
    if (!entry) return this.view.say("card.say.nothing_to_undo");
    if (this.link.notAllowed) return this.view.say("card.say.not_undone");
    if (entry.kind === "pair") this.outbox.add({ ...entry, winner: before?.winner ?? null });
    else this.outbox.add({ key: entry.key, kind: "undo", undoes_sequence: entry.sequence, queue_id: entry.queue_id });
    const card = this.deck.retract(entry.sequence);
    if (Object.keys(card.savedDraft ?? {}).length) this.drafts.set(card.key, card.savedDraft);
    this.deck.show(card);
    this.view.say("card.say.undone");
    this.show();
  }

  skip() {
    this.deck.advance();
    this.view.say("card.say.skipped");
    this.show();
  }

  move(step) {
    this.deck.move(step);
    this.view.say();
    this.show();
  }

  toggleFlag(flag) {
    this.change(toggledFlag(this.deck.current, this.proposed, flag));
  }

  mark() {
    if (!this.view.generation && this.rendering) this.toggleRendering(); // Spans count the characters as they were written.
    const span = selectedSpan(this.view.generation);
    if (!span) return this.view.selectByKeyboard();
    const spans = toggledSpan(this.proposed.spans ?? [], span);
    this.change({ spans });
    this.view.say("card.say.spans", { count: spans.length });
    getSelection().removeAllRanges();
    this.view.drawRecord();
  }

  markMode({ name, category, isNew }, present) {
    if (this.link.notAllowed) return this.view.say("card.say.not_saved");
    const card = this.deck.current;
    this.outbox.add({ kind: "mark", key: card.key, mode: name, present, create_under: isNew ? category : null });
    card.stale = true;
    this.view.drawLabel();
    this.view.drawStatus();
    this.supply.touch();
    this.link.tick();
  }

  markTurn() {
    const { deck, proposed } = this;
    const turn = this.view.timeline?.assistantTurn;
    if (turn == null) return this.view.say("card.say.not_assistant");
    const failed_turn = turn === proposed.failed_turn ? null : turn;
    const untouched = proposed.correction === textToCorrect(deck.current, proposed.failed_turn);
    this.change({ failed_turn, ...(untouched && { correction: textToCorrect(deck.current, failed_turn) }) });
    if (proposed.correction && !untouched) this.view.say("card.say.correction_moved", { turn: failed_turn ?? this.view.timeline.reply_turn });
    else this.view.say(failed_turn == null ? "card.say.no_turn" : "timeline.failed_turn", { turn: failed_turn });
    this.view.drawRecord();
  }

  correct() {
    if (this.proposed.correction == null) this.change({ correction: textToCorrect(this.deck.current, this.proposed.failed_turn) });
    this.view.drawRecord();
    this.view.say("card.say.leave_field");
    this.view.form.edit("correction");
  }

  toggleGuidelines() {
    this.guidelinesOpen = !this.guidelinesOpen;
    this.settings.set("guidelines", this.guidelinesOpen);
    this.view.drawRecord();
  }

  toggleRendering() {
    this.rendering = !this.rendering;
    this.settings.set("rendering", this.rendering);
    this.view.say(this.rendering ? "card.say.rendered" : "card.say.as_written");
    this.view.drawRecord();
  }
}
