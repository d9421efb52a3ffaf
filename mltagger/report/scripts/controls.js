import { records } from "./data.js";
import { get } from "./dom.js";
import { choose, container, draw, list, redrawInPlace, reveal, view } from "./list.js";
import { filterButtons, filterOf, recount, showFilters } from "./summary.js";

const UNFILTERED = { label: null, phrase: null, wrong: false };

function turnTo(part) {
  draw(part);
  scrollBy(0, Math.min(0, get("browser").getBoundingClientRect().top));
}

export function filter(changes) {
  Object.assign(view, changes);
  get("search").value = view.query;
  get("sort").value = view.sort;
  showFilters();
  choose();
  turnTo(0);
}

/** Draws a record, and lifts any filter that would hide it. */
export function goTo(record) {
  if (!list.chosen.includes(record)) filter({ ...UNFILTERED, query: "" });
  return reveal(record);
}

function pressFilter(button) {
  const [key, value] = filterOf(button);
  const others = key === "wrong" ? {} : { label: null, phrase: null };
  filter({ ...others, [key]: view[key] === value ? UNFILTERED[key] : value });
  // On a phone the records are below the summary, out of sight.
  if (container.getBoundingClientRect().top > innerHeight - 100) get("browser").scrollIntoView();
}

function submitGoTo(event) {
  event.preventDefault();
  const wanted = get("go").value.trim();
  const number = Number(wanted.replace(/[,\s]/g, ""));
  const record = records.find((r) => r.number === number) ?? records.find((r) => r.id === wanted);
  if (!record) {
    get("go").setCustomValidity("No record has this number or id.");
    get("go").reportValidity();
    return;
  }
  container.querySelector(".sought")?.classList.remove("sought");
  const article = goTo(record);
  article.classList.add("sought");
  article.scrollIntoView();
  article.querySelector("[tabindex]")?.focus({ preventScroll: true });
}

function startSlider(slider) {
  const own = slider.value;
  const move = () => {
    view.threshold = slider.value === own ? null : Number(slider.value);
    get("level").textContent = Number(view.threshold ?? slider.defaultValue).toFixed(2);
    get("reset").disabled = view.threshold === null;
    recount();
    redrawInPlace();
  };
  slider.oninput = move;
  get("reset").onclick = () => {
    slider.value = own;
    move();
  };
}

export function startControls() {
  get("sort").onchange = () => filter({ sort: get("sort").value });
  get("search").oninput = () => filter({ query: get("search").value });
  get("unfilter").onclick = () => filter(UNFILTERED);
  for (const button of filterButtons) {
    button.disabled = false;
    button.onclick = () => pressFilter(button);
  }
  get("first").onclick = () => turnTo(0);
  get("previous").onclick = () => turnTo(list.part - 1);
  get("next").onclick = get("more").onclick = () => turnTo(list.part + 1);
  get("last").onclick = () => turnTo(Infinity);
  get("go-to").onsubmit = submitGoTo;
  get("go").oninput = () => get("go").setCustomValidity("");
  if (get("threshold")) startSlider(get("threshold"));

  document.querySelectorAll("[data-scripted]").forEach((part) => (part.hidden = false));
  view.sort = get("sort").value;
  showFilters();
  choose();
  draw(0);
}
