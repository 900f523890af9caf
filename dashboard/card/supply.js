import { tabId } from "./storage.js";

// The card's part of each request and reply: its next records, their images, and how many records are left.

const RECORDS_AHEAD = 50;
const REFILL_BELOW = 40;
const HEARTBEAT_MS = 4000; // Renews reservations, and passes spare records to someone who has none.
const RECOUNT_MS = 30_000;
const IDLE_MS = 600_000; // An unattended tab goes quiet, so that its reservations expire.

export class Supply {
  constructor({ outbox, deck, pictures, extras }) {
    Object.assign(this, { outbox, deck, pictures, extras, tab: tabId(), after: 0, exhausted: false });
    this.countedAt = this.dealtAt = -Infinity;
    this.touch();
  }

  touch() {
    this.activeAt = performance.now();
  }

  // The server's last count, less what was answered here since.
  get left() {
    return Math.min(Math.max(this.count.left - (this.deck.answered - this.count.answered), 0), this.count.total);
  }

  isDue(quietMs) {
    if (quietMs >= HEARTBEAT_MS && performance.now() - this.activeAt < IDLE_MS) return true;
    return !this.count || this.pictures.wanted.length > 0 || this.extras.pending || (!this.exhausted && this.deck.ahead.length < REFILL_BELOW);
  }

  // Unless the server gets the `whole` outbox, it would send and count records that are answered.
  request(whole) {
    const now = performance.now();
    const { ahead, skipped, answered } = this.deck;
    const starved = !ahead.length && Boolean(this.count && this.left);
    const mayDeal = !this.exhausted || starved || now - this.dealtAt >= RECOUNT_MS;
    const fields = {
      tab: this.tab,
      held: [...ahead, ...skipped].map((card) => card.key),
      want: whole && mayDeal && ahead.length < REFILL_BELOW ? RECORDS_AHEAD - ahead.length : 0,
      after: this.after,
      images: this.pictures.wanted,
      ...this.extras.wanted,
      // Counting can be slow, so the first records do not wait for it.
      count: whole && Boolean(this.hasReply) && (starved || now - this.countedAt >= RECOUNT_MS),
    };
    return { fields, answered, sequence: whole ? this.outbox.sequence : 0 };
  }

  receive(reply, { fields, answered, sequence }, edition) {
    this.hasReply = true;
    if (reply.hand) {
      this.deck.withdraw(reply.hand.withdrawn);
      this.deck.add(reply.hand.cards.map((card) => ({ ...card, edition })), sequence);
      this.after = Math.max(this.after, reply.hand.after);
      if (reply.hand.exhausted !== null) {
        this.exhausted = reply.hand.exhausted;
        this.dealtAt = performance.now();
      }
    }
    this.pictures.add(reply.images ?? {});
    if (!reply.problem) this.extras.add(fields, reply, edition);
    if (reply.count) {
      this.count = { ...reply.count, answered };
      this.countedAt = performance.now();
    }
  }
}
