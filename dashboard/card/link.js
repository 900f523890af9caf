import { tabId } from "./storage.js";

// Requests to Python and its replies. Streamlit merges triggers that come close together, so there is one request at a
// time, it carries everything not yet acknowledged, and it is repeated until a reply comes.

const RECORDS_AHEAD = 50;
const REFILL_BELOW = 40;
const BATCH = 200;
const RESEND_MS = 1000;
const LONGEST_RESEND_MS = 4000;
const HEARTBEAT_MS = 4000; // Renews reservations, and passes spare records to someone who has none.
const RECOUNT_MS = 30_000;
const IDLE_MS = 600_000; // An unattended tab goes quiet, so that its reservations expire.
const STALLED_MS = 3000;

export class Link {
  constructor({ setup, outbox, deck, pictures, extras }, onChange) {
    Object.assign(this, { setup, outbox, deck, pictures, extras, onChange });
    this.tab = tabId();
    this.sent = this.received = this.unanswered = this.after = 0;
    this.sentAt = this.countedAt = this.dealtAt = -Infinity;
    this.requests = new Map(); // By number: how far the reviewer was when each was sent.
    this.exhausted = false;
    this.touch();
    this.timer = setInterval(() => this.tick(), 250);
  }

  close() {
    clearInterval(this.timer);
  }

  touch() {
    this.activeAt = performance.now();
  }

  get stalled() {
    return this.unanswered > 0 && performance.now() - this.waitingSince > STALLED_MS;
  }

  // The server's last count, less what was answered here since.
  get left() {
    return Math.min(Math.max(this.count.left - (this.deck.answered - this.count.answered), 0), this.count.total);
  }

  tick() {
    const now = performance.now();
    if (this.unanswered) {
      if (now - this.sentAt >= Math.min(RESEND_MS * this.unanswered, LONGEST_RESEND_MS)) this.send();
      if (this.stalled) this.onChange();
    } else if (this.problem) {
      if (now - this.sentAt >= RESEND_MS) this.send();
    } else if (this.outbox.size || !this.count || this.pictures.wanted.length || this.extras.pending || (!this.exhausted && this.deck.ahead.length < REFILL_BELOW)) {
      this.send();
    } else if (now - this.activeAt < IDLE_MS && now - this.sentAt >= HEARTBEAT_MS) {
      this.send();
    }
  }

  send() {
    const now = performance.now();
    const { ahead, skipped } = this.deck;
    const waiting = this.outbox.entries();
    const whole = waiting.length <= BATCH; // Otherwise the server would send and count records that are answered.
    const starved = !ahead.length && Boolean(this.count && this.left);
    const mayDeal = !this.exhausted || starved || now - this.dealtAt >= RECOUNT_MS;
    const want = whole && mayDeal && ahead.length < REFILL_BELOW ? RECORDS_AHEAD - ahead.length : 0;
    if (!this.unanswered++) this.waitingSince = now;
    this.sentAt = now;
    const asked = this.extras.wanted;
    this.requests.set(++this.sent, { asked, answered: this.deck.answered, sequence: whole ? this.outbox.sequence : 0 });
    this.trigger("sync", {
      client: this.outbox.client,
      number: this.sent,
      stream: this.setup.stream,
      tab: this.tab,
      entries: waiting.slice(0, BATCH),
      held: [...ahead, ...skipped].map((card) => card.key),
      want,
      after: this.after,
      images: this.pictures.wanted,
      ...asked,
      // Counting can be slow, so the first records do not wait for it.
      count: whole && this.received > 0 && (starved || now - this.countedAt >= RECOUNT_MS),
    });
  }

  // Returns the entries that the server refused, each with its `reason`.
  receive(reply, edition) {
    if (reply?.client !== this.outbox.client || reply.number <= this.received) return [];
    const { asked, answered, sequence } = this.requests.get(reply.number);
    for (const number of this.requests.keys()) if (number <= reply.number) this.requests.delete(number);
    this.received = reply.number;
    this.unanswered = 0;
    this.problem = reply.problem;
    this.notAllowed = reply.not_allowed;
    reply.saved.forEach((receipt) => this.outbox.remove(receipt));
    if (reply.hand) {
      this.deck.withdraw(reply.hand.withdrawn);
      this.deck.add(reply.hand.cards.map((card) => ({ ...card, edition })), sequence);
      this.after = Math.max(this.after, reply.hand.after);
      if (reply.hand.exhausted !== null) {
        this.exhausted = reply.hand.exhausted;
        this.dealtAt = performance.now();
      }
    }
    const refused = reply.refused.map((receipt) => ({ ...this.outbox.remove(receipt), ...receipt }));
    this.pictures.add(reply.images);
    if (!reply.problem) this.extras.add(asked, reply, edition);
    if (reply.count) {
      this.count = { ...reply.count, answered };
      this.countedAt = performance.now();
    }
    return refused;
  }
}
