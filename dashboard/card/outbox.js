import { Shelf, randomId } from "./storage.js";

// A person's answers that the server has not acknowledged, from the card and the finder alike. Each is a storage item of
// its own, so two tabs never overwrite each other; either may send the other's, because the server saves each once.
export class Outbox {
  constructor({ project, reviewer }) {
    this.shelf = new Shelf(project, "outbox", reviewer);
    this.drafts = new Shelf(project, "drafts", reviewer);
    this.client = randomId();
    this.sequence = 0;
    this.opened = Date.now();
    const everyones = new Shelf(project, "outbox");
    const owners = everyones.names().map((name) => decodeURIComponent(name.split("/")[0]));
    this.othersWaiting = [...new Set(owners)].filter((owner) => owner !== reviewer); // Only they can send theirs.
    // It stays after the card is closed, as the answers do.
    window.onbeforeunload = (event) => void (everyones.survivesReload || event.preventDefault());
  }

  add(fields) {
    const entry = { ...fields, client: this.client, sequence: ++this.sequence, opened: this.opened };
    this.shelf.set(entryName(entry), entry);
    return entry;
  }

  remove(receipt) {
    this.shelf.remove(entryName(receipt));
  }

  // A refused verdict becomes a draft again, so that its note is not lost.
  refuse(receipt) {
    const entry = { ...this.shelf.get(entryName(receipt)), ...receipt };
    if (entry.verdict) this.drafts.set(entry.key, entry.verdict);
    this.remove(receipt);
    return entry;
  }

  entries() {
    const entries = this.shelf.names().map((name) => this.shelf.get(name));
    return entries.filter(Boolean).sort((a, b) => a.opened - b.opened || a.sequence - b.sequence);
  }

  get size() {
    return this.shelf.names().length;
  }
}

function entryName({ client, sequence }) {
  return `${client}.${sequence}`;
}
