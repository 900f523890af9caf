import { el } from "./dom.js";
import { callNode } from "./turns.js";
import { words } from "./words.js";

// The calls that were expected of a conversation. Like its turns, they are drawn a few at a time.

const CALLS_AT_ONCE = 6;

export class ExpectedCalls {
  constructor(calls, goTo) {
    Object.assign(this, { goTo, undrawn: [...calls] });
    this.node = el("div", {}, !calls.length && el("p", { class: "quiet" }, words("timeline.none_expected")));
    this.drawMore();
  }

  drawMore() {
    const link = ({ turn }) => turn != null && el("button", { type: "button", onclick: () => this.goTo(turn) }, words("card.turn", { turn }));
    this.node.append(...this.undrawn.splice(0, CALLS_AT_ONCE).map((call) => callNode(call, call.name, link(call))));
  }
}
