import { Shelf, randomId } from "./storage.js";

// Reviews, marks and answers to pairs that the server has not acknowledged. Each is a storage item of its own, so two tabs
// never overwrite each other; either may send the other's, because the server saves each once.
export class Outbox {
  constructor(project, reviewer) {
    this.shelf = new Shelf(project, "outbox", reviewer);
    this.everyones = new Shelf(project, "outbox");
    this.client = randomId();
    this.sequence = 0;
    this.opened = Date.now();
  }

  add(fields) {
    const entry = { ...fields, client: this.client, sequence: ++this.sequence, opened: this.opened };
    this.shelf.set(entryName(entry), entry);
    return entry;
  }

  remove(receipt) {
    const entry = this.shelf.get(entryName(receipt));
    this.shelf.remove(entryName(receipt));
    return entry;
  }

  entries() {
    const entries = this.shelf.names().map((name) => this.shelf.get(name));
    return entries.filter(Boolean).sort((a, b) => a.opened - b.opened || a.sequence - b.sequence);
  }

  get size() {
    return this.shelf.names().length;
  }

  get survivesReload() {
    return this.shelf.overflow.size === 0;
  }

  // Other people whose reviews wait in this browser. Only they can send them.
  othersWaiting() {
    const others = this.everyones.names().filter((name) => !(this.everyones.prefix + name).startsWith(this.shelf.prefix));
    return [...new Set(others.map((name) => decodeURIComponent(name.split("/")[0])))];
  }
}

function entryName({ client, sequence }) {
  return `${client}.${sequence}`;
}
