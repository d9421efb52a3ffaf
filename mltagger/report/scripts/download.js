// The file that `train --corrections` reads. docs/pages.md describes it.
import { NONE, flagsWords, page, records } from "./data.js";
import { element } from "./dom.js";
import { edited, lengthOf, runsIn, wordLabels } from "./edits.js";
import { work } from "./work.js";

const nameOf = (label) => page.review.names[label] ?? page.review.cleared;

/** What is known of a record's words: all of them if it is accepted, or else those touched. */
function knownRuns(record, edit) {
  const words = wordLabels(record, edit);
  if (edit.accepted) return runsIn(record, edit, words);
  return runsIn(record, edit, words.map((_, index) => edit.marks[index] ?? null));
}

function asSpans({ text, offsets }, runs) {
  const spans = runs.map(([start, end, label]) => ({
    start: offsets[2 * start],
    end: offsets[2 * end - 1],
    label: nameOf(label),
  }));
  return { text, spans };
}

function asTags(record, runs, accepted) {
  const labels = Array(lengthOf(record)).fill(accepted ? nameOf(NONE) : null);
  for (const [start, end, label] of runs) {
    const name = nameOf(label);
    if (edited.kind === "spans" && label !== NONE) {
      labels.fill(name ? `I-${name}` : "I", start, end)[start] = name ? `B-${name}` : "B";
    } else labels.fill(name, start, end);
  }
  return { tokens: record.tokens, labels };
}

function correctionOf(record, edit) {
  const runs = knownRuns(record, edit);
  return {
    id: record.id,
    ...(record.tokens ? asTags(record, runs, edit.accepted) : asSpans(record, runs)),
    text_labels: flagsWords(edited) ? edit.labels.map(nameOf) : undefined,
    partial: edit.accepted ? undefined : true,
  };
}

export function download() {
  const lines = Object.entries(work.edits)
    .sort(([a], [b]) => records[a].number - records[b].number)
    .map(([index, edit]) => `${JSON.stringify(correctionOf(records[index], edit))}\n`);
  const href = URL.createObjectURL(new Blob(lines, { type: "application/jsonl" }));
  element("a", { href, download: "corrections.jsonl" }).click();
  work.isSafe = true;
}
