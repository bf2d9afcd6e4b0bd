// What every view uses. Texts only ever become text nodes.

export function make(tag, properties = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(properties)) {
    if (name.startsWith("aria-") || name === "role") node.setAttribute(name, value);
    else node[name] = value;
  }
  node.append(...children.flat().filter((child) => child || child === 0));
  return node;
}

export function say(message) {
  const alert = document.getElementById("alert");
  [alert.textContent, alert.hidden] = [message, !message];
}

// It gives undefined, and says why, where the call failed.
export async function call(path, body) {
  const headers = { "Content-Type": "application/json", "X-Requested-With": "cpcore" };
  const options = body === undefined ? { headers } : { method: "POST", headers, body: JSON.stringify(body) };
  try {
    const response = await fetch(path, options);
    const reply = await response.json();
    if (response.ok) {
      if (body !== undefined) say("");
      return reply ?? {};
    }
    say(typeof reply.detail === "string" ? reply.detail : "That value cannot be used.");
  } catch {
    say(`The server has stopped${body === undefined ? "" : ", so that was not saved"}. Earlier answers are safe. Start it again.`);
  }
}

export const number = (value) => value.toLocaleString("en");
export const percent = (share) => `${Math.round(100 * share)}%`;

export function marked(text, evidence, searched = []) {
  const any = (words) => words.map((word) => word.replace(/[.*+?^${}()|[\]\\]/g, "\\$&")).sort((a, b) => b.length - a.length).join("|") || "$^";
  const pattern = new RegExp(`(${any(searched)})|(?<![\\p{sc=Latin}\\d])(${any(evidence)})(?![\\p{sc=Latin}\\d])`, "giu");
  return text.split(pattern).map((piece, at) => piece && (at % 3 ? make("mark", { className: at % 3 === 1 ? "hit" : "accepted" }, piece) : piece));
}
