// Which records are shown, in what order, a screenful at a time.
import { badness, htmlOf, labelsOf, models, page, records } from "./data.js";
import { counted, get } from "./dom.js";
import { markHits, patternOf } from "./find.js";
import { drawAtThreshold } from "./paint.js";

const MOST_RECORDS = 100;
const MOST_CHARACTERS = 40_000; // Long texts get fewer to a screenful, so that it stays quick.

/** What the controls ask for. A threshold of null is each model's own. */
export const view = { query: "", label: null, phrase: null, wrong: false, sort: "", threshold: null };
/** `chosen` passed the filters, and `shown` of them are drawn, from `starts[part]` on. */
export const list = { chosen: [], shown: [], starts: [0], part: 0 };
export const container = get("records");

const sortKeys = {
  teach: (record) => record.index,
  input: (record) => record.number,
  high: (record) => -record.score,
  low: (record) => record.score,
  wrong: (record) => -badness(record, view.threshold),
};

export function choose() {
  const { label, phrase, wrong, threshold } = view;
  const pattern = patternOf(view.query);
  const id = view.query.trim();
  const from = phrase === null ? records : page.phrases[phrase][1].map((index) => records[index]);
  const chosen = from.filter(
    (record) =>
      (label === null || labelsOf(record, threshold).includes(label)) &&
      (!wrong || badness(record, threshold, 1)) &&
      (!pattern || record.id === id || record.text.search(pattern) >= 0),
  );
  for (const record of chosen) record.key = sortKeys[view.sort](record);
  list.chosen = chosen.sort((a, b) => a.key - b.key || a.index - b.index);

  list.starts = [0];
  let characters = 0;
  chosen.forEach((record, position) => {
    if (position - list.starts.at(-1) >= MOST_RECORDS || characters >= MOST_CHARACTERS) {
      list.starts.push(position);
      characters = 0;
    }
    characters += record.text.length * models.length;
  });
}

export function draw(part) {
  list.part = Math.min(part, list.starts.length - 1);
  const first = list.starts[list.part];
  list.shown = list.chosen.slice(first, list.starts[list.part + 1]);
  container.innerHTML = list.shown.map(htmlOf).join("");

  const query = patternOf(view.query);
  const phrase = view.phrase === null ? null : patternOf(page.phrases[view.phrase][0], "*");
  for (const record of list.shown) {
    const article = articleOf(record);
    if (view.threshold !== null) drawAtThreshold(article, record, view.threshold);
    for (const text of query || phrase ? article.querySelectorAll(".text") : []) {
      markHits(text, query ?? phrase, !query);
    }
  }

  const [from, to, all] = [first + 1, first + list.shown.length, list.chosen.length].map(counted);
  get("position").textContent = list.shown.length ? `${from}–${to} of ${all}` : "No records";
  get("nothing").hidden = list.shown.length > 0;
  get("first").disabled = get("previous").disabled = list.part === 0;
  get("last").disabled = get("next").disabled = list.part === list.starts.length - 1;
  get("more").hidden = get("next").disabled;
  container.dispatchEvent(new Event("drawn"));
}

export const articleOf = (record) => container.children[list.shown.indexOf(record)];
export const recordOf = (article) => list.shown[[...container.children].indexOf(article)];

/** Draws the screenful that holds a chosen record, and gives its element. */
export function reveal(record) {
  const position = list.chosen.indexOf(record);
  if (!list.shown.includes(record)) draw(list.starts.findLastIndex((start) => start <= position));
  return articleOf(record);
}

/** Chooses and draws again, with the record that was at the top of the screen still there. */
export function redrawInPlace() {
  const topOf = (record) => articleOf(record).getBoundingClientRect().top;
  const scrolled = scrollY;
  const anchor = list.shown.find((record) => topOf(record) >= 0);
  const top = anchor && topOf(anchor);
  const followed = anchor && (list.part > 0 || anchor !== list.shown[0]) && view.sort !== "wrong";
  choose();
  draw(list.part);
  scrollTo(scrollX, scrolled);
  if (followed && list.chosen.includes(anchor)) {
    reveal(anchor);
    scrollBy(0, topOf(anchor) - top);
  }
}
