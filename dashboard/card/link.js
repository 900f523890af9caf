import { el, keyButton } from "./dom.js";
import { sentences, words } from "./words.js";

// Requests to Python and its replies, for the card and the finder. Streamlit merges triggers that come close together, so
// there is one request at a time, it carries everything not yet acknowledged, and it is repeated until a reply comes.

const BATCH = 200;
const RESEND_MS = 1000;
const LONGEST_RESEND_MS = 4000;
const STALLED_MS = 3000;
const LEAVING_MS = 3000;
const REFUSALS_SHOWN = 3;
const EXITS = "a[href]:not([target=_blank]), .st-key-mode_part button, .st-key-all_modes button";

export class Link {
  // `asker` adds its own part to the requests. Its isDue(ms since the last request) says whether it needs one now.
  // Its request(whether that holds the whole outbox) gives `fields` to send, and whatever it will need with the reply.
  constructor(stream, outbox, asker, onChange) {
    Object.assign(this, { stream, outbox, asker, onChange });
    this.sent = this.received = this.unanswered = 0;
    this.sentAt = -Infinity;
    this.requests = new Map(); // By number.
    this.refusals = [];
  }

  start(signal) {
    const timer = setInterval(() => this.tick(), 250);
    signal.addEventListener("abort", () => clearInterval(timer));
    addEventListener("click", (event) => this.saveBeforeLeaving(event), { capture: true, signal });
  }

  get stalled() {
    return this.unanswered > 0 && performance.now() - this.waitingSince > STALLED_MS;
  }

  tick() {
    const quiet = performance.now() - this.sentAt;
    if (this.unanswered) {
      if (quiet >= Math.min(RESEND_MS * this.unanswered, LONGEST_RESEND_MS)) this.send();
      if (this.stalled) this.onChange();
    } else if (this.problem ? quiet >= RESEND_MS : this.outbox.size || this.asker.isDue(quiet)) {
      this.send();
    }
  }

  send() {
    const waiting = this.outbox.entries();
    const request = this.asker.request(waiting.length <= BATCH);
    this.sentAt = performance.now();
    if (!this.unanswered++) this.waitingSince = this.sentAt;
    this.requests.set(++this.sent, request);
    this.trigger("sync", { client: this.outbox.client, number: this.sent, stream: this.stream, entries: waiting.slice(0, BATCH), ...request.fields });
  }

  // For a new reply, returns the request that it answers and the entries that it refused, each with its `reason`.
  receive(reply) {
    if (reply?.client !== this.outbox.client || reply.number <= this.received) return null;
    const request = this.requests.get(reply.number);
    for (const number of this.requests.keys()) if (number <= reply.number) this.requests.delete(number);
    Object.assign(this, { received: reply.number, unanswered: 0, problem: reply.problem, notAllowed: reply.not_allowed });
    reply.saved.forEach((receipt) => this.outbox.remove(receipt));
    const refused = reply.refused.map((receipt) => this.outbox.refuse(receipt));
    this.refusals.push(...refused);
    return { request, refused };
  }

  // Other pages do not send the outbox, so a click that leaves this one waits a moment for the last answers.
  async saveBeforeLeaving(event) {
    const exit = event.target.closest?.(EXITS);
    if (!exit || this.repeatingClick || event.ctrlKey || event.metaKey || event.shiftKey || !(this.exit || this.outbox.size)) return;
    event.preventDefault();
    event.stopPropagation();
    const isWaiting = Boolean(this.exit);
    this.exit = exit;
    if (isWaiting) return;
    const deadline = performance.now() + LEAVING_MS;
    while (this.outbox.size && performance.now() < deadline) await new Promise((wake) => setTimeout(wake, 50));
    this.repeatingClick = true;
    this.exit.click();
    this.repeatingClick = this.exit = false;
  }

  get savedState() {
    const [unsaved, refused] = [this.outbox.size, this.refusals.length];
    const counts = [unsaved && words("card.unsaved", { count: unsaved }), refused && words("card.refused", { count: refused })];
    return counts.filter(Boolean).join(" · ") || words("card.all_saved");
  }

  // What is not saved, and why.
  warnings(afterDismissal) {
    const { outbox, refusals } = this;
    const problem = this.problem || (this.stalled && words("card.outbox.no_answer"));
    const refusal = (each) => el("span", { class: "refusal" }, words(each.id ? "card.outbox.refused_record" : "card.outbox.refused", each));
    const dismiss = () => {
      this.refusals = [];
      this.onChange();
      afterDismissal?.();
    };
    return [
      problem && warning(sentences(problem, this.whatIsKept)),
      refusals.length > 0 &&
        warning(
          el("span", {}, refusals.slice(-REFUSALS_SHOWN).map(refusal)),
          refusals.length > REFUSALS_SHOWN && words("card.outbox.more_refused", { count: refusals.length - REFUSALS_SHOWN }),
          keyButton("", words("card.dismiss"), dismiss),
        ),
      outbox.othersWaiting.map((reviewer) => warning(words("card.outbox.answers_of_another", { reviewer }))),
    ];
  }

  get whatIsKept() {
    const { size, shelf } = this.outbox;
    if (this.notAllowed && !size) return words("card.outbox.not_allowed");
    if (!shelf.survivesReload) return words("card.outbox.answers_not_stored");
    return this.notAllowed ? words("card.outbox.answers_held", { count: size }) : words("card.outbox.answers_kept");
  }
}

export function warning(...content) {
  return el("p", { class: "warning" }, content);
}
