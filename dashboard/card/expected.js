import { el } from "./dom.js";
import { callNode } from "./turns.js";
import { words } from "./words.js";

// The calls that were expected of a conversation. Like its turns, they are drawn as the pane scrolls.

const CALLS_AT_ONCE = 6;

export class ExpectedCalls {
  constructor(calls, goTo) {
    Object.assign(this, { goTo, undrawn: [...calls] });
    this.node = el("div", { class: "expected" }, !calls.length && el("p", { class: "quiet" }, words("timeline.none_expected")));
    this.observer = new IntersectionObserver((changes) => changes.some(({ isIntersecting }) => isIntersecting) && this.drawMore());
    // A long list waits until the conversation is on the screen. It fills its pane, so nothing moves when it comes.
    if (calls.length > CALLS_AT_ONCE) this.observer.observe(this.node);
    else this.drawMore();
  }

  close() {
    this.observer.disconnect();
  }

  drawMore() {
    const link = ({ turn }) => turn != null && el("button", { type: "button", onclick: () => this.goTo(turn) }, words("card.turn", { turn }));
    this.node.append(...this.undrawn.splice(0, CALLS_AT_ONCE).map((call) => callNode(call, call.name, link(call))));
    this.observer.disconnect();
    if (this.undrawn.length) this.observer.observe(this.node.lastChild);
  }
}
