import { call, make } from "./page.js";

export function resultsView(root) {
  const by = make("select", { "aria-label": "Shares by", onchange: load });
  const [body, files, stale] = [make("div"), make("p", { className: "actions", id: "files" }), make("small")];
  const exporting = make("button", { className: "first", onclick: () => call("export", {}) }, "Export");
  root.replaceChildren(make("div", { className: "actions" }, exporting, by, stale), files, body);

  async function load() {
    const reply = await call(`results?${new URLSearchParams({ by: by.value })}`);
    // The server's templates have escaped every text.
    if (reply) body.innerHTML = reply.html || "<p class='hint'>The results appear here once there are categories and the texts are labelled.</p>";
  }

  async function enter() {
    const columns = by.length ? null : (await call("categories"))?.columns;
    if (columns) by.append(make("option", { value: "" }, "Shares overall"), ...columns.map((name) => make("option", { value: name }, `Shares by ${name}`)));
    load();
  }

  function tick(state) {
    stale.textContent = state.stale && state.progress ? "Bringing these up to date…" : "";
    if (files.children.length === (state.files.length && state.files.length + 1)) return;
    const links = state.files.map((name) => make("a", { href: `export/${name}` }, name));
    files.replaceChildren(...links, ...(links.length ? [make("small", {}, `These and the model are in ${state.folder}`)] : []));
  }

  return { enter, tick, changed: load, needsResults: true };
}
