// Which key was meant, whatever the layout or the input method.

export const FIELDS = "input:not([type=checkbox], [type=radio]), textarea, select, [contenteditable]";
export const TYPING = `${FIELDS}, dialog, [role=dialog], [role=listbox], [role=menu]`; // These keep their keys.

// Safari ends a composition before its Enter arrives, and marks that key only by its code.
export function isComposing(event) {
  return event.isComposing || event.keyCode === 229;
}

// A Latin layout is taken at its word, since AZERTY and Dvorak move the letters. The key's position counts only
// where an input method hides the character, or the character is of another script, such as kana or Cyrillic.
export function pressedKey(event) {
  const key = event.key?.length === 1 ? event.key.normalize("NFKC").toLowerCase() : event.key;
  if (!/^(Process|Unidentified|・|(?!\p{Script=Latin})\p{L})$/u.test(key)) return key;
  const [, letter, digit] = /^(?:Key([A-Z])|(?:Digit|Numpad)(\d))$/.exec(event.code) ?? [];
  if (letter) return letter.toLowerCase();
  if (event.shiftKey && event.code === "Slash") return "?";
  if (digit && !event.shiftKey) return digit;
  return event.code === "NumpadEnter" ? "Enter" : event.code;
}
