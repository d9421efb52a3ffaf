// What an edit is, and what a record looks like after it. Nothing here touches the page.
//
// An edit has the text's `labels`, the `marks` that the user gave to words by index (a label, or
// NONE for cleared), and whether the whole record is `accepted`. Edits are never changed in place.
import { NONE, flagsWords, labelsOf, models, page } from "./data.js";
import { runsOf } from "./paint.js";

export const [edited] = models;
export const untouched = (record) => ({ labels: record.labels ?? [], marks: {}, accepted: false });
export const lengthOf = (record) => record.tokens?.length ?? record.offsets.length / 2;
export const sameLabels = (a, b) => a.length === b.length && a.every((label) => b.includes(label));

// Words that were filed under the wrong category move with the text. An opposite's do not.
const wordsMove = edited.kind === "one" && edited.labels.length > 2;

/** The model's label for each word, or null, as far as it agrees with the text's `labels`. */
function proposed(record, labels) {
  const words = Array(lengthOf(record)).fill(null);
  const [modelsOwn] = labelsOf(record, null);
  for (const [start, end, label] of record.runs) {
    if (!flagsWords(edited) || labels.includes(label)) words.fill(label, start, end);
    else if (wordsMove && label === modelsOwn) words.fill(labels[0] ?? null, start, end);
  }
  return words;
}

/** Each word's label, or null, as the page shows it. */
export function wordLabels(record, { labels, marks }) {
  const words = proposed(record, labels);
  for (const [index, label] of Object.entries(marks)) words[index] = label === NONE ? null : label;
  return words;
}

/** Two of the model's entities stay apart until the user marks where they meet. */
export function runsIn(record, edit, words = wordLabels(record, edit)) {
  const starts = new Set(flagsWords(edited) ? [] : record.runs.map(([start]) => start));
  const beginsAt = (index) => edited.kind === "tags" || (starts.has(index) && !(index in edit.marks));
  return runsOf(words, beginsAt);
}

export function withLabels(edit, labels) {
  const marks = {};
  for (const [index, label] of Object.entries(edit.marks)) {
    if (label === NONE || labels.includes(label)) marks[index] = label;
    else if (wordsMove && labels.length) marks[index] = labels[0];
  }
  return { ...edit, labels, marks };
}

export function withLabelToggled(edit, label) {
  if (label === NONE) return page.review.mayHaveNone ? withLabels(edit, []) : edit;
  if (edited.kind === "one") return withLabels(edit, [label]);
  const others = edit.labels.filter((other) => other !== label);
  return withLabels(edit, edit.labels.includes(label) ? others : [...others, label]);
}

/** Gives words `from` to `to`, both included, a label. The text then has that label too. */
export function withMarks(edit, from, to, label) {
  const isNew = flagsWords(edited) && label !== NONE && !edit.labels.includes(label);
  if (isNew) edit = withLabelToggled(edit, label);
  const marks = { ...edit.marks };
  for (let index = Math.min(from, to); index <= Math.max(from, to); index++) marks[index] = label;
  return { ...edit, marks };
}

/** A word that is set back to what the model said is unknown again, as after a slip. */
export function withWordSet(record, edit, index, label) {
  const changed = withMarks(edit, index, index, label);
  if (index in edit.marks && (proposed(record, changed.labels)[index] ?? NONE) === label) {
    delete changed.marks[index];
  }
  return changed;
}

export const isUntouched = (record, { labels, marks, accepted }) =>
  !accepted && !Object.keys(marks).length && sameLabels(labels, untouched(record).labels);
