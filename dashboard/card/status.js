import { el, keyButton } from "./dom.js";
import { words } from "./words.js";

// Progress, and what to say when there is no record to show.

const PACE_FROM = 3; // Verdicts needed before the time left is worth stating.
const PACE_OVER = 30;

export function progress({ supply, deck }) {
  if (!supply.count?.total) return [];
  const { total } = supply.count;
  const figures = words("card.done", { done: total - supply.left, total });
  return [
    el("progress", { max: total, value: total - supply.left, "aria-label": words("card.progress") }),
    el("span", {}, [figures, timeLeft(deck.answers, supply.left)].filter(Boolean).join(" · ")),
  ];
}

function timeLeft(answers, left) {
  if (answers.length < PACE_FROM || !left) return "";
  const seconds = answers.slice(-PACE_OVER).map(({ entry }) => entry.seconds).sort((a, b) => a - b);
  const minutes = (seconds[seconds.length >> 1] * left) / 60;
  if (minutes < 1) return words("card.under_a_minute_left");
  return minutes < 90 ? words("card.minutes_left", { count: Math.round(minutes) }) : words("card.hours_left", { count: Math.round(minutes / 60) });
}

export function ending({ supply, link, deck, outbox }, revisit) {
  const message = (title, sentence, button) => el("div", { class: "ending" }, el("h2", {}, title), sentence && el("p", {}, sentence), button);
  const skipped = deck.skipped.length;
  if (!supply.exhausted || !supply.count) return message(words("card.end.fetching"));
  if (skipped) return message(words("card.end.skipped", { count: skipped }), words("card.end.nothing_else"), keyButton("Enter", words("card.end.go_back"), revisit));
  if (supply.left) return message(words("card.end.waiting"), words("card.end.reserved", { count: supply.left }));
  if (!supply.count.total) return message(words("card.end.no_match"), words("card.end.change_filters"));
  const yours = outbox.size || link.refusals.length ? "card.end.answered" : "card.end.answered_and_saved";
  return message(words("card.end.finished"), deck.answered > 0 && words(yours, { count: deck.answered }));
}
