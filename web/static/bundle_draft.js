// A person's changes to a bundle that are not yet accepted. The browser keeps them until they are, or are discarded.
// A value's key is "<page id> <part>", so a draft outlasts a late page. Whatever is false or empty may be absent.

const same = (one, other) => (one || "") === (other || "");

export class Draft {
  #name;
  #stored;
  #base; // what was stored when the draft began
  #changes = {};
  #undoing = []; // for each edit, the values that it replaced

  /** `stored` is what the server has. Changes to pages that `exists` no longer knows are dropped. */
  constructor(name, stored, exists) {
    const kept = JSON.parse(localStorage.getItem(name) ?? "null");
    [this.#name, this.#stored, this.#base] = [name, stored, kept?.base ?? stored];
    this.wasRefused = Boolean(kept?.refused);
    for (const [key, value] of Object.entries(kept?.changes ?? {})) {
      if (exists(key) && !same(value, stored[key])) this.set({ [key]: value });
    }
    this.keep();
  }

  get isEmpty() {
    return !Object.keys(this.#changes).length;
  }

  /** What somebody else, or a new analysis, has changed since the draft began. */
  get changedByOthers() {
    return Object.keys({ ...this.#base, ...this.#stored }).filter((key) => !same(this.#base[key], this.#stored[key]));
  }

  get(key) {
    return this.#changes[key] ?? this.#stored[key] ?? "";
  }

  stored(key) {
    return this.#stored[key] ?? "";
  }

  has(key) {
    return key in this.#changes;
  }

  set(values) {
    this.#undoing.push(Object.fromEntries(Object.keys(values).map((key) => [key, this.get(key)])));
    this.amend(values);
  }

  /** Changes values without a step to undo. */
  amend(values) {
    for (const [key, value] of Object.entries(values)) {
      if (same(value, this.#stored[key])) delete this.#changes[key];
      else this.#changes[key] = value;
    }
    this.keep();
  }

  get canUndo() {
    return this.#undoing.length > 0;
  }

  /** Takes back the last edit, and returns one of its keys. */
  undo() {
    const values = this.#undoing.pop();
    this.amend(values);
    return Object.keys(values)[0];
  }

  keep({ refused = false } = {}) {
    if (this.isEmpty && !refused) return this.discard();
    localStorage.setItem(this.#name, JSON.stringify({ base: this.#base, changes: this.#changes, refused }));
  }

  discard() {
    localStorage.removeItem(this.#name);
  }
}
