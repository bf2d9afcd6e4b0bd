import { answerView } from "./answer.js";
import { categoriesView } from "./categories.js";
import { exploreView } from "./explore.js";
import { call, number, percent, say } from "./page.js";
import { resultsView } from "./results.js";

const part = (id) => document.getElementById(id);
const makers = { categories: categoriesView, answer: answerView, explore: exploreView, results: resultsView };
const views = Object.fromEntries(Object.entries(makers).map(([name, make]) => [name, make(part(`${name}-view`))]));
let current, changes, error;

function open() {
  const wanted = location.hash.slice(1) in views ? location.hash.slice(1) : "categories";
  for (const name in views) {
    part(`${name}-view`).hidden = name !== wanted;
    part(`${name}-tab`).ariaCurrent = name === wanted ? "page" : null;
  }
  part(`${wanted}-view`).focus();
  (current = views[wanted]).enter();
}

async function poll() {
  const state = await call(`state?results=${Boolean(current.needsResults)}`);
  setTimeout(poll, state ? 500 : 3000);
  if (!state) return;
  const { accuracy, progress } = state;
  const figure = accuracy && `${accuracy.basis} accuracy ${percent(accuracy.value)} (${percent(accuracy.low)} to ${percent(accuracy.high)})`;
  part("facts").textContent = [`${number(state.documents)} documents`, figure].filter(Boolean).join(", ");
  part("progress").hidden = !progress;
  if (progress) {
    part("stage").textContent = progress[0];
    progress[1] ? (part("bar").value = progress[1]) : part("bar").removeAttribute("value");
  }
  if (state.error !== (error ?? "")) say((error = state.error));
  current.tick?.(state);
  if (String(state.changes) !== changes) current.changed(state);
  changes = String(state.changes);
}

addEventListener("hashchange", open);
open();
poll();
