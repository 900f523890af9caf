import { unsentMarks } from "./marks.js";

// What the records around the one on screen still need from the server, besides images.

export class Extras {
  constructor(review) {
    this.review = review;
  }

  // A card is fetched again when the reader's language or the team's failure modes have changed since it came,
  // and when it is stale because the reviewer marked a mode on it.
  get wanted() {
    const { deck, setup, rendering } = this.review;
    const keys = (lacking) => deck.around.filter(lacking).map(({ key }) => key);
    return { again: keys((card) => card.stale || card.edition !== setup.edition), render: keys((card) => rendering && !card.trees) };
  }

  get pending() {
    return Object.values(this.wanted).some((keys) => keys.length);
  }

  // `asked` is what the request wanted. A record that has left the project is not asked for again.
  add(asked, { again, rendered }, edition) {
    for (const card of this.review.deck.cards) {
      if (asked.again.includes(card.key)) {
        const stale = unsentMarks(this.review.outbox, card).length > 0;
        Object.assign(card, again.find(({ key }) => key === card.key), { edition, stale });
      }
      if (asked.render.includes(card.key)) card.trees = rendered[card.key] ?? {};
    }
  }
}
