import { FIELDS, isComposing } from "./keyboard.js";

// The page around the card: when its fields have the keys, and when the card takes them back.

const CHOICES = "[role=option], button:not([aria-haspopup])";
const RECONNECTING = "[data-test-connection-state=PINGING_SERVER], [data-test-connection-state=CONNECTING]";

let justChose = false; // The last click or key made a choice. It outlives the card that the choice replaces.

// Whether typing goes to one of the page's own fields, such as a filter.
export function isPageField(node) {
  return Boolean(node?.closest?.(FIELDS)) && !node.closest(".triage-card");
}

// Someone who has gone on to another field keeps it, or what they type next would be saved as verdicts.
export function fieldKeepsKeys() {
  return isPageField(document.activeElement) && !justChose;
}

export function watchFields(focusCard, signal) {
  const options = { capture: true, signal };
  addEventListener("pointerdown", ({ target }) => (justChose = Boolean(target.closest?.(CHOICES))), options);
  const onKey = (event) => {
    if (isComposing(event)) return;
    justChose = event.key === "Enter" || (justChose && event.key === "Escape");
    if (event.key !== "Escape" || !isPageField(event.target)) return;
    if (event.target.role !== "combobox") return setTimeout(focusCard); // A popover closes first.
    event.stopPropagation(); // Streamlit would clear the choice.
    focusCard();
  };
  addEventListener("keydown", onKey, options);
}

// Streamlit's "Connection error" dialog would cover the card and take its keys. The card works without the server,
// and has its own warning.
export function closeConnectionDialog(card, signal) {
  let focused = card;
  card.addEventListener("focusin", ({ target }) => (focused = target), { signal });
  const observer = new MutationObserver(() => {
    const close = document.querySelector(RECONNECTING) && document.querySelector("[data-testid=stDialog] [aria-label=Close]");
    if (!close) return;
    close.click();
    queueMicrotask(() => (focused.isConnected ? focused : card).focus({ preventScroll: true }));
  });
  observer.observe(document.body, { childList: true });
  signal.addEventListener("abort", () => observer.disconnect());
}
