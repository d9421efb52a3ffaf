// The summary's counts, which follow the threshold, and its buttons, which filter the records.
import { badness, labelsOf, records } from "./data.js";
import { counted, get } from "./dom.js";
import { view } from "./list.js";

export const filterButtons = [...get("summary").querySelectorAll("[data-filter]")];

/** A button's filter, as a key and a value of `view`. */
export function filterOf(button) {
  const { filter, value } = button.dataset;
  return [filter, JSON.parse(value)];
}

export function showFilters() {
  const pressed = filterButtons.filter((button) => {
    const [key, value] = filterOf(button);
    button.ariaPressed = view[key] === value;
    return view[key] === value;
  });
  get("unfilter").hidden = !pressed.length;
  get("filters").textContent = pressed.map((button) => button.dataset.name).join(" and ");
}

export function recount() {
  const counts = new Map();
  let texts = 0, wrong = 0;
  for (const record of records) {
    const labels = labelsOf(record, view.threshold);
    for (const label of labels) counts.set(label, (counts.get(label) ?? 0) + 1);
    texts += labels.length > 0;
    wrong += badness(record, view.threshold, 1) > 0;
  }
  for (const button of filterButtons) {
    const [key, value] = filterOf(button);
    if (key === "phrase") continue;
    const count = key === "wrong" ? wrong : (counts.get(value) ?? 0);
    const share = `${((100 * count) / (texts || 1)).toFixed(1)}%`;
    button.style.setProperty("--share", share);
    button.querySelector(".count").textContent = counted(count);
    button.querySelector(".share").textContent = share;
  }
}
