// The records, and what they come to at a threshold. null is each model's own. See judged.py.
import { get } from "./dom.js";

export const page = JSON.parse(get("data").textContent);
export const { records, models } = page;
export const NONE = -1;
export const flagsWords = (model) => model.kind === "one" || model.kind === "any";

// With scripts on, a browser keeps what is in <noscript> as plain text, which costs little.
const sources = document.querySelectorAll("noscript.record");
records.forEach((record, index) => (record.index = index));
export const htmlOf = (record) => sources[record.index].textContent;

/** The threshold for a text's labels: 0.5 at the model's own for words, and moving with that. */
export function textThreshold(result, model, threshold) {
  const own = model.threshold;
  if (result.byWords) return threshold ?? own;
  if (threshold === null || threshold === own) return 0.5;
  return threshold < own ? threshold / own / 2 : 1 - (1 - threshold) / (1 - own) / 2;
}

/** Each is [label, level, score]. */
export function applying(result, model, threshold) {
  const least = textThreshold(result, model, threshold);
  return result.labels.filter(([, level]) => level >= least);
}

/** The first model's labels for a record, or NONE. An empty record has neither. */
export function labelsOf(record, threshold) {
  if (!record.results.length) return [];
  const labels = applying(record.results[0], models[0], threshold).map(([label]) => label);
  return labels.length ? labels : [NONE];
}

const penalty = (check, at) => (!check || (check[0] < at && at <= check[1]) ? 0 : check[2]);

/** How bad a result's mistakes are, for the text and for its words. 0 is no mistake. */
export const penalties = (result, model, threshold) => ({
  text: penalty(result.text, textThreshold(result, model, threshold)),
  words: penalty(result.words, threshold ?? model.threshold),
});

export function badness(record, threshold, ofModels = models.length) {
  let worst = 0;
  record.results.slice(0, ofModels).forEach((result, index) => {
    const { text, words } = penalties(result, models[index], threshold);
    worst = Math.max(worst, text, words);
  });
  return worst;
}
