// One text at a time. It needs only the routes `next`, `answer` and `undo` beside the page.
import { call, make, marked, percent } from "./page.js";

const KEYS = 9;

export function answerView(root) {
  const tab = Math.random().toString(36).slice(2);
  const history = [];
  let view, choices, several, busy;

  const origin = make("p", { className: "hint" });
  const text = make("div", { className: "reading", tabIndex: 0, id: "text", hidden: true });
  const options = make("div", { className: "options" });
  const status = make("p", { className: "hint", role: "status", id: "saved" });
  const finder = make("input", { type: "search", placeholder: "Type to find a category", "aria-label": "Find a category", oninput: draw });
  const button = (key, title, onclick) => make("button", { onclick }, make("kbd", {}, key), title);
  const actions = { 0: () => send([]), "-": () => send(null), Backspace: undo, "+": () => toggle() };
  const more = button("+", "Several", actions["+"]);
  const bar = make("div", { className: "actions" }, button("0", "None of these", actions[0]), button("-", "Skip", actions["-"]), button("⌫", "Undo", undo), more);
  const controls = make("div", { hidden: true }, finder, options, bar);
  root.replaceChildren(make("div", { className: "answering" }, make("div", {}, origin, text, status), controls));

  function show(next) {
    [view, several, finder.value] = [next, null, ""];
    const { card } = view;
    controls.hidden = text.hidden = !card;
    status.textContent = view.status;
    origin.textContent = !card ? "" : card.random ? "Drawn at random for the audit, so nothing is suggested." : "Chosen because your answer teaches the most.";
    if (!card) return;
    text.replaceChildren(...marked(card.text, card.evidence).filter(Boolean));
    [text.scrollTop, text.dataset.id] = [0, card.id];
    draw();
  }

  // A short list keeps its order, so that each category keeps its key.
  function draw() {
    const odds = new Map(view.card.likeliest.map(({ id, p }) => [id, p]));
    const words = finder.value.toLowerCase().split(/\s+/).filter(Boolean);
    const place = ({ name }) => name.toLowerCase().indexOf(words[0] ?? "") + name.length / 100;
    choices = view.categories.filter(({ name }) => words.every((word) => name.toLowerCase().includes(word)));
    if (words.length) choices.sort((a, b) => place(a) - place(b));
    else if (choices.length > KEYS) choices.sort((a, b) => (odds.get(b.id) ?? 0) - (odds.get(a.id) ?? 0));
    const first = words.length ? choices[0]?.id : view.card.likeliest[0]?.id;
    options.replaceChildren(...choices.map(({ id, name }, at) => make("button",
      { onclick: () => pick(id), className: id === first ? "first" : "", tabIndex: at < KEYS ? 0 : -1, "aria-pressed": String(several?.has(id) ?? false) },
      make("kbd", {}, at < KEYS ? at + 1 : ""), make("span", {}, name), odds.get(id) >= 0.01 && make("small", {}, percent(odds.get(id))))));
    more.lastChild.textContent = several ? `Save these ${several.size} (Enter)` : "Several";
  }

  function pick(id) {
    if (!several) return send([id]);
    several.has(id) ? several.delete(id) : several.add(id);
    finder.value = "";
    draw();
  }

  function toggle() {
    if (several?.size) return send([...several]);
    several = several ? null : new Set();
    draw();
  }

  async function alone(work) {
    if (busy) return;
    busy = true;
    await work();
    busy = false;
  }

  async function load() {
    const next = await call(`next?tab=${tab}`);
    if (next) show(next);
  }

  const send = (labels) => alone(async () => {
    if (await call("answer", { id: view.card.id, labels })) history.push(view);
    await load();
  });

  function undo() {
    return alone(async () => {
      const last = history.at(-1);
      if (last && (await call("undo", { id: last.card.id, labels: null }))) show({ ...history.pop(), status: "That answer is taken back." });
    });
  }

  addEventListener("keydown", (event) => {
    const { key, target } = event;
    if (root.hidden || !view?.card || event.ctrlKey || event.metaKey || event.altKey) return;
    const isTyping = finder.value !== "";
    let act;
    if (key === "Escape") act = () => show(view);
    else if (key === "Enter" && !target.closest("button, a")) {
      const first = isTyping ? choices[0] : view.card.likeliest[0];
      act = () => (several && !isTyping ? toggle() : first && pick(first.id));
    } else if (/^[1-9]$/.test(key) && choices[key - 1] && !isTyping) act = () => pick(choices[key - 1].id);
    else if (!isTyping) act = actions[key];
    if (!act) return /^\p{L}$/u.test(key) && finder.focus();
    event.preventDefault();
    if (!event.repeat) act();
  });

  let version;
  return {
    enter: () => alone(load),
    // The text stays put while someone reads it, unless the categories have changed.
    changed(state) {
      if (!view?.card || state.changes[0] !== (version ??= state.changes[0])) alone(load);
      version = state.changes[0];
    },
  };
}
