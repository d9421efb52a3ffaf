// The record being corrected, and what can be done to it.
import { goTo } from "./controls.js";
import { NONE, flagsWords, labelsOf } from "./data.js";
import { drawDock, offered } from "./dock.js";
import { element, get, wordsOf } from "./dom.js";
import {
  edited, isUntouched, runsIn, sameLabels, untouched, withLabelToggled, withMarks, withWordSet,
  wordLabels,
} from "./edits.js";
import { articleOf, container, list, view } from "./list.js";
import { bestLabel, chip, drawRuns } from "./paint.js";
import { focusWord } from "./words.js";
import { change, editOf, savePlace, undo } from "./work.js";

/** `pen` is the label that marking gives to a word, once one has been chosen. */
export const editor = { record: null, pen: edited.kind === "spans" ? 0 : null };
export const editedWords = () => wordsOf(textOf(editor.record));
const textOf = (record) => articleOf(record).querySelector(".text");
const chosenLabels = () => {
  if (!flagsWords(edited)) return editor.pen === null ? [] : [editor.pen];
  return editor.record ? editOf(editor.record).labels : [];
};

/** Draws an edit, which need not be saved yet. */
export function drawEdit(record, edit = editOf(record)) {
  const article = articleOf(record);
  const text = textOf(record);
  const focused = text.contains(document.activeElement) ? document.activeElement : null;
  drawRuns(text, runsIn(record, edit), edited);
  wordsOf(text).forEach((word, index) => {
    word.classList.toggle("set", edit.marks[index] >= 0);
    word.classList.toggle("cleared", edit.marks[index] === NONE);
  });
  focused?.focus({ preventScroll: true });

  const state = edit.accepted ? "accepted" : isUntouched(record, edit) ? "" : "begun";
  article.dataset.state = state;
  article.querySelector(".state")?.remove();
  const title = "Forget the work on this record";
  const button = element("button", { className: "state", title, hidden: !state }, `${state} ×`);
  article.querySelector(".place").append(button);
  if (!flagsWords(edited)) return;
  const labels = edit.labels.length ? edit.labels : [NONE];
  const verdict = article.querySelector(".verdict");
  verdict.querySelector(".own")?.remove();
  verdict.prepend(element("div", { className: "own" }, ...labels.map((l) => chip(l, edited))));
  verdict.classList.toggle("overruled", !sameLabels(labels, labelsOf(record, null)));
}

export function select(record) {
  if (record !== editor.record && flagsWords(edited)) editor.pen = null;
  editor.record = record;
  container.querySelector("[aria-current]")?.removeAttribute("aria-current");
  if (record) {
    articleOf(record).ariaCurrent = "true";
    savePlace({ index: record.index, view });
  }
  const chosen = chosenLabels();
  drawDock(record, chosen, chosen.includes(editor.pen) ? editor.pen : chosen[0]);
}

/** Gives the keyboard back to the current record. */
export function refocus() {
  if (!editor.record) return;
  focusWord(textOf(editor.record).querySelector("[tabindex]"), { preventScroll: true });
}

export function open(record) {
  const article = goTo(record);
  select(record);
  const isLong = article.offsetHeight > innerHeight / 2;
  article.scrollIntoView({ block: isLong ? "start" : "center" });
  refocus();
}

export function apply(edit) {
  change(editor.record, edit);
  drawEdit(editor.record);
  select(editor.record);
}

/** What pressing a word would make of it: cleared if it is marked, or else the pen's label. */
export function labelFor(index) {
  const { record, pen } = editor;
  const edit = editOf(record);
  const now = wordLabels(record, edit)[index];
  if (edited.kind === "tags") return pen === null || pen === now ? record.runs[index][2] : pen;
  if (now !== null) return NONE;
  if (!flagsWords(edited) || edit.labels.includes(pen)) return pen;
  return edit.labels[0] ?? (edited.kind === "one" ? record.likely[0] : bestLabel(editedWords()[index]));
}

export function toggleWord(index) {
  const edit = editOf(editor.record);
  const label = labelFor(index);
  if (label === wordLabels(editor.record, edit)[index]) return;
  apply(withWordSet(editor.record, edit, index, label));
}

/** Spreads a word's label, or its having none, to another word. */
export function extend(from, to) {
  const edit = editOf(editor.record);
  apply(withMarks(edit, from, to, wordLabels(editor.record, edit)[from] ?? NONE));
}

export function clearWords() {
  if (edited.kind === "tags") return;
  apply(withMarks(editOf(editor.record), 0, editedWords().length - 1, NONE));
}

export function pressLabel(label) {
  editor.pen = label;
  if (flagsWords(edited)) apply(withLabelToggled(editOf(editor.record), label));
  else select(editor.record);
}

export function pressDigit(digit) {
  const label = digit ? offered(editor.record, chosenLabels())[digit - 1] : NONE;
  if (label !== undefined && (digit || flagsWords(edited))) pressLabel(label);
}

export function nextPen() {
  const chosen = chosenLabels();
  editor.pen = chosen[(Math.max(0, chosen.indexOf(editor.pen)) + 1) % chosen.length] ?? null;
  select(editor.record);
}

export function step(by) {
  const next = list.chosen[list.chosen.indexOf(editor.record) + by];
  if (next) open(next);
}

export function accept() {
  const { top, bottom } = textOf(editor.record).getBoundingClientRect();
  const isOutOfSight = bottom < 0 || top > get("dock").getBoundingClientRect().top;
  if (isOutOfSight) return open(editor.record); // Nobody should accept what they cannot see.
  apply({ ...editOf(editor.record), accepted: true });
  const later = list.chosen.slice(list.chosen.indexOf(editor.record));
  open(later.find((record) => !editOf(record).accepted) ?? editor.record);
}

export const forget = () => apply(untouched(editor.record));

export function undoLast() {
  const record = undo();
  if (!record) return;
  if (record !== editor.record) open(record);
  drawEdit(record);
  select(record);
}
