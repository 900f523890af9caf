import { el, keyButton } from "./dom.js";
import { sentences, words } from "./words.js";

// Progress, whether everything is saved, and what to say when there is no record to show.

const PACE_FROM = 3; // Verdicts needed before the time left is worth stating.
const PACE_OVER = 30;

export function progress({ link, deck }) {
  if (!link.count?.total) return [];
  const { total } = link.count;
  const figures = words("card.done", { done: total - link.left, total });
  return [
    el("progress", { max: total, value: total - link.left, "aria-label": words("card.progress") }),
    el("span", {}, [figures, timeLeft(deck.answers, link.left)].filter(Boolean).join(" · ")),
  ];
}

function timeLeft(answers, left) {
  if (answers.length < PACE_FROM || !left) return "";
  const seconds = answers.slice(-PACE_OVER).map(({ entry }) => entry.seconds).sort((a, b) => a - b);
  const minutes = (seconds[seconds.length >> 1] * left) / 60;
  if (minutes < 1) return words("card.under_a_minute_left");
  return minutes < 90 ? words("card.minutes_left", { count: Math.round(minutes) }) : words("card.hours_left", { count: Math.round(minutes / 60) });
}

export function savedState({ outbox, refusals }) {
  const counts = [outbox.size && words("card.unsaved", { count: outbox.size }), refusals.length && words("card.refused", { count: refusals.length })];
  return counts.filter(Boolean).join(" · ") || words("card.all_saved");
}

function whatIsKept({ notAllowed }, outbox) {
  if (notAllowed && !outbox.size) return words("card.outbox.not_allowed");
  if (!outbox.survivesReload) return words("card.outbox.no_storage");
  return notAllowed ? words("card.outbox.held", { count: outbox.size }) : words("card.outbox.kept");
}

export function warnings({ link, outbox, deck, refusals, othersWaiting }, dismiss) {
  const problem = link.problem || (link.stalled && words("card.outbox.no_answer"));
  const warning = (...content) => el("p", { class: "warning" }, content);
  const refusal = (each) => el("span", { class: "refusal" }, words(each.id ? "card.outbox.refused_record" : "card.outbox.refused", each));
  return [
    problem && warning(sentences(problem, whatIsKept(link, outbox))),
    refusals.length > 0 &&
      warning(
        el("span", {}, refusals.slice(-3).map(refusal)),
        refusals.length > 3 && words("card.outbox.more_refused", { count: refusals.length - 3 }),
        keyButton("", words("card.dismiss"), dismiss),
      ),
    deck.current?.taken && !deck.current.answer && warning(words("card.taken")),
    othersWaiting.map((reviewer) => warning(words("card.outbox.of_another", { reviewer }))),
  ];
}

export function ending({ link, deck, outbox, refusals }, revisit) {
  const message = (title, sentence, button) => el("div", { class: "ending" }, el("h2", {}, title), sentence && el("p", {}, sentence), button);
  const skipped = deck.skipped.length;
  if (!link.exhausted || !link.count) return message(words("card.end.fetching"));
  if (skipped) return message(words("card.end.skipped", { count: skipped }), words("card.end.nothing_else"), keyButton("Enter", words("card.end.go_back"), revisit));
  if (link.left) return message(words("card.end.waiting"), words("card.end.reserved", { count: link.left }));
  if (!link.count.total) return message(words("card.end.no_match"), words("card.end.change_filters"));
  const yours = outbox.size || refusals.length ? "card.end.answered" : "card.end.answered_and_saved";
  return message(words("card.end.finished"), deck.answered > 0 && words(yours, { count: deck.answered }));
}
