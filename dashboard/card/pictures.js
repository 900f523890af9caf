import { el, fill } from "./dom.js";
import { words } from "./words.js";

// Embedded images. A card names them by digest, and only those of the records around the one on screen are held.

const PICTURES_AT_ONCE = 4;

export class Pictures {
  constructor(deck) {
    this.deck = deck;
    this.urls = new Map(); // Null for one that the project does not have.
    this.waiting = new Map(); // The frames on screen that are still empty, and their digests.
  }

  // The digests to ask for next, those of the record on screen first.
  get wanted() {
    return [...this.near()].filter((digest) => !this.urls.has(digest)).slice(0, PICTURES_AT_ONCE);
  }

  near() {
    return new Set(this.deck.around.flatMap((card) => (card.digests ??= digestsIn(card))));
  }

  add(urls) {
    const near = this.near();
    this.urls = new Map([...this.urls, ...Object.entries(urls)].filter(([digest]) => near.has(digest)));
    for (const [frame, digest] of this.waiting) {
      if (this.urls.has(digest)) this.fillFrame(frame, digest);
      if (this.urls.has(digest) || !frame.isConnected) this.waiting.delete(frame);
    }
  }

  // The frame has its height from the start, so an image that comes late moves nothing.
  node(digest, description) {
    const frame = el("div", { class: "picture quiet", title: description, onclick: () => frame.classList.toggle("enlarged") }, words("card.image_loading"));
    if (this.urls.has(digest)) this.fillFrame(frame, digest);
    else this.waiting.set(frame, digest);
    return frame;
  }

  fillFrame(frame, digest) {
    const src = this.urls.get(digest);
    const onerror = () => fill(frame, words("card.image_unreadable"));
    fill(frame, src ? el("img", { src, alt: frame.title, decoding: "async", onerror }) : words("timeline.absent_image"));
  }
}

function digestsIn(card) {
  const turns = [card, card.beside].flatMap((side) => side?.timeline?.turns ?? []);
  return turns.flatMap((turn) => turn.images ?? []).map(({ digest }) => digest).filter(Boolean);
}
