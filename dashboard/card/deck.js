// The records in the browser: those just answered, the one on screen, and the next ones.

const KEPT_BEHIND = 200;
const NEAR_AHEAD = 4;

export class Deck {
  constructor() {
    this.cards = [];
    this.index = 0; // Equal to cards.length when there is nothing to show.
    this.answers = []; // What `z` takes back, last first.
    this.answered = 0;
  }

  get current() {
    return this.cards[this.index];
  }

  get ahead() {
    return this.cards.slice(this.index).filter(isOpen);
  }

  // The record on screen, and those that may be shown next.
  get around() {
    return [...this.cards.slice(this.index, this.index + NEAR_AHEAD + 1), this.cards[this.index - 1]].filter(Boolean);
  }

  get skipped() {
    return this.cards.slice(0, this.index).filter(isOpen);
  }

  // A record that arrives although the server had its answer (up to `sequence`) was reopened, and comes again.
  add(cards, sequence) {
    const arrived = new Set(cards.map((card) => card.key));
    this.keep((card) => card === this.current || !(arrived.has(card.key) && card.answer?.sequence <= sequence));
    const known = new Set(this.cards.map((card) => card.key));
    this.cards.push(...cards.filter((card) => !known.has(card.key)));
  }

  // Someone else has these now. The record on screen stays, so that a key on its way cannot land on another.
  withdraw(keys) {
    const gone = new Set(keys);
    if (this.current && isOpen(this.current) && gone.has(this.current.key)) this.current.taken = true;
    this.keep((card) => card === this.current || !isOpen(card) || !gone.has(card.key));
  }

  keep(wanted) {
    const index = this.cards.slice(0, this.index).filter(wanted).length;
    this.cards = this.cards.filter(wanted);
    this.index = index;
  }

  answer(entry) {
    const card = this.current;
    this.answers.push({ card, entry, before: card.answer });
    this.setAnswer(card, entry);
    this.advance();
    if (this.answers.length > KEPT_BEHIND) {
      const oldest = this.answers.shift();
      this.keep((other) => other.answer !== oldest.entry || other === this.current);
    }
  }

  // Forgets an answer that was undone or refused, and returns its card.
  retract(sequence) {
    const position = this.answers.findIndex(({ entry }) => entry.sequence === sequence);
    if (position < 0) return undefined;
    const [{ card, entry, before }] = this.answers.splice(position, 1);
    if (card.answer === entry) this.setAnswer(card, before);
    return card;
  }

  setAnswer(card, entry) {
    this.answered += Boolean(entry) - Boolean(card.answer);
    card.answer = entry;
  }

  advance() {
    do this.move(1);
    while (this.current && !isOpen(this.current));
  }

  move(step) {
    this.index = Math.min(Math.max(this.index + step, 0), this.cards.length);
  }

  show(card) {
    if (this.cards.includes(card)) this.index = this.cards.indexOf(card);
  }
}

function isOpen(card) {
  return !card.answer;
}
