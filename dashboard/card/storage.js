// Browser storage under one prefix. What it refuses (it is full, or switched off) is kept in memory instead.

// On the window, so that it outlives a card and is shared with the finder.
const overflow = (window.triageOverflow ??= new Map());

export class Shelf {
  constructor(...path) {
    this.prefix = ["llm-triage", ...path].map(encodeURIComponent).join("/") + "/";
  }

  get(name) {
    if (overflow.has(this.prefix + name)) return overflow.get(this.prefix + name);
    try {
      return JSON.parse(localStorage.getItem(this.prefix + name));
    } catch {
      return null;
    }
  }

  set(name, value) {
    try {
      localStorage.setItem(this.prefix + name, JSON.stringify(value));
      overflow.delete(this.prefix + name);
    } catch {
      overflow.set(this.prefix + name, value);
    }
  }

  remove(name) {
    overflow.delete(this.prefix + name);
    try {
      localStorage.removeItem(this.prefix + name);
    } catch {
      // Storage is off, so the item was only in memory.
    }
  }

  names() {
    let keys = [...overflow.keys()];
    try {
      keys = [...new Set([...keys, ...Object.keys(localStorage)])];
    } catch {
      // As above.
    }
    return keys.filter((key) => key.startsWith(this.prefix)).map((key) => key.slice(this.prefix.length));
  }

  get survivesReload() {
    return ![...overflow.keys()].some((key) => key.startsWith(this.prefix));
  }
}

export function randomId() {
  // crypto.randomUUID is missing on plain HTTP.
  return Array.from(crypto.getRandomValues(new Uint8Array(12)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

// Outlives a reload, so that the server can free what this tab held before it.
export function tabId() {
  try {
    return (sessionStorage["llm-triage/tab"] ??= randomId());
  } catch {
    return randomId();
  }
}
