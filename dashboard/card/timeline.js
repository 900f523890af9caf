import { el, keyButton } from "./dom.js";
import { ExpectedCalls } from "./expected.js";
import { KEYS } from "./keys.js";
import { turnNode, turnText } from "./turns.js";
import { words } from "./words.js";

// The turns of one record, and which of them the keys are on.
// Only the turns in view are drawn, and more as the pane scrolls, so that a long episode opens as fast as a short one.

const TURNS_AT_ONCE = 4; // On each side.
const MARGIN = 48; // Pixels of the turn before, kept in sight.

export class Timeline {
  // `side` is a card, or what stands beside it. Only the conversation that is `reviewed` can be marked.
  constructor(side, review, { title, cursor, trees, reviewed }) {
    Object.assign(this, side.timeline, { review, trees, reviewed, nodes: [], spans: [] });
    this.cursor = Math.min(cursor ?? this.reply_turn, this.turns.length - 1);
    this.first = this.end = this.cursor; // The turns that are drawn.
    this.list = el("ol", { onclick: ({ target }) => this.select(this.nodes.indexOf(target.closest(".step"))) });
    this.box = el("div", { class: "scroll", tabindex: 0, role: "group", "aria-label": title }, this.list);
    this.box.addEventListener("scroll", () => this.cover(1));
    this.box.addEventListener("wheel", () => this.cover(this.box.clientHeight), { passive: true });
    this.wrongLink = el("button", { type: "button", class: "wrong-link", hidden: true, onclick: () => this.goTo(this.failedTurn) });
    this.wrongChip = el("span", { class: "chip bad" }, words("card.first_wrong_turn"));
    this.position = el("span", { class: "position quiet", "aria-live": "polite" });
    const buttons = KEYS.filter(({ onTimeline, label }) => reviewed && onTimeline && label).map((action) =>
      keyButton(action.key, words(action.label), () => review.perform(action), { title: words(action.help) }),
    );
    const header = el("header", { onmousedown: (event) => event.preventDefault() }, el("h2", {}, title), this.position, this.wrongLink, buttons);
    const failure = side.error && el("p", { class: "failure" }, words("card.call_failed", side));
    this.node = el("section", { class: "pane output timeline" }, header, failure, this.box);
    this.expectedCalls = this.expected && new ExpectedCalls(this.expected, (turn) => this.goTo(turn));
    this.drawAround(this.cursor);
    this.select(this.cursor);
  }

  close() {
    this.expectedCalls?.close();
  }

  // The assistant's turn that the cursor is on, or whose result it is on.
  get assistantTurn() {
    const turn = this.turns[this.cursor];
    return turn.role === "assistant" ? this.cursor : turn.call_turn;
  }

  // Draws what the reviewer marked.
  show({ spans = [], failed_turn }) {
    const reply = this.list.querySelector(".generation");
    const stale = spans.length || this.spans.length || reply?.hasAttribute("contenteditable");
    this.spans = spans;
    if (stale) reply?.replaceWith(this.textOf(this.reply_turn));
    this.nodes[this.failedTurn]?.classList.remove("wrong");
    this.wrongChip.remove();
    this.failedTurn = failed_turn;
    this.wrongLink.hidden = failed_turn == null;
    if (failed_turn != null) this.wrongLink.textContent = words("timeline.failed_turn", { turn: failed_turn });
    this.flagWrong();
  }

  // A turn that is higher than the pane is paged through before the cursor leaves it.
  step(direction) {
    const { box } = this;
    const { offsetTop, offsetHeight } = this.nodes[this.cursor];
    const unseen = direction > 0 ? offsetTop + offsetHeight - box.scrollTop - box.clientHeight : box.scrollTop - offsetTop;
    const page = box.clientHeight - MARGIN;
    if (offsetHeight > page && unseen > 1 && unseen < offsetHeight) box.scrollTop += direction * Math.min(unseen, page);
    else this.goTo(Math.min(Math.max(this.cursor + direction, 0), this.turns.length - 1));
  }

  goTo(index) {
    this.drawAround(index);
    this.select(index);
    const { offsetTop, offsetHeight } = this.nodes[index];
    const showsEnd = offsetTop + offsetHeight + MARGIN - this.box.clientHeight;
    this.box.scrollTop = Math.min(Math.max(this.box.scrollTop, showsEnd), offsetTop - MARGIN);
    this.cover(1);
  }

  // When the record opens: as much as fits of what led to the cursor's turn, unless that hides its evidence.
  reveal() {
    this.goTo(this.cursor);
    const mark = this.nodes[this.cursor].querySelector("mark");
    if (mark && mark.offsetTop + mark.offsetHeight > this.box.scrollTop + this.box.clientHeight) this.box.scrollTop = mark.offsetTop - MARGIN;
  }

  toggleFolds() {
    const folds = [...this.nodes[this.cursor].querySelectorAll("details")];
    const open = folds.some((each) => !each.open);
    for (const each of folds) each.open = open;
    this.goTo(this.cursor);
  }

  select(index) {
    if (index < 0 || this.nodes[index].ariaCurrent) return; // Any change here makes the browser lay out again.
    this.nodes[this.cursor]?.removeAttribute("aria-current");
    this.cursor = index;
    this.nodes[index].setAttribute("aria-current", "step");
    this.position.textContent = words("card.turn_of", { turn: index, last: this.turns.length - 1 });
    this.node.dataset.turn = index;
  }

  // Draws turns until at least `spare` pixels of them lie beyond each edge of the pane.
  cover(spare) {
    const { box, turns } = this;
    if (!box.clientHeight) return;
    while (this.end < turns.length && this.list.offsetHeight - box.scrollTop - box.clientHeight < spare) this.draw(this.first, this.end + TURNS_AT_ONCE);
    while (this.first > 0 && box.scrollTop < spare) this.draw(this.first - TURNS_AT_ONCE, this.end);
  }

  drawAll() {
    this.draw(0, this.turns.length);
  }

  drawAround(index) {
    if (index < this.first - TURNS_AT_ONCE || index > this.end + TURNS_AT_ONCE) {
      this.list.replaceChildren();
      Object.assign(this, { nodes: [], first: index, end: index });
    }
    this.draw(index - TURNS_AT_ONCE, index + TURNS_AT_ONCE + 1);
  }

  draw(from, to) {
    const [first, end] = [Math.max(Math.min(from, this.first), 0), Math.min(Math.max(to, this.end), this.turns.length)];
    if (first === this.first && end === this.end) return;
    const made = (start, stop) =>
      this.turns.slice(start, stop).map((turn, offset) => {
        const picture = (digest) => this.review.pictures.node(digest, words("card.image_in_turn", { turn: start + offset }));
        return (this.nodes[start + offset] = turnNode(turn, this.textOf(start + offset), picture));
      });
    const anchor = this.nodes[this.first];
    const before = anchor?.offsetTop;
    this.list.prepend(...made(first, this.first));
    this.list.append(...made(this.end, end));
    if (anchor && first < this.first) this.box.scrollTop += anchor.offsetTop - before;
    Object.assign(this, { first, end });
    this.flagWrong();
  }

  textOf(index) {
    return turnText(this.turns[index], this.trees[index], this.reviewed && index === this.reply_turn ? this.spans : null);
  }

  flagWrong() {
    const node = this.nodes[this.failedTurn];
    node?.classList.add("wrong");
    node?.querySelector("h3").append(this.wrongChip);
  }
}
