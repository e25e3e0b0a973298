// Building elements. Strings always become text, never markup.

export const $ = (selector, parent = document) => parent.querySelector(selector);
export const $$ = (selector, parent = document) => [...parent.querySelectorAll(selector)];

function fill(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name.slice(2), value);
    else if (value != null) node.setAttribute(name, value);
  }
  node.append(...children.filter(Boolean));
  return node;
}

export const el = (tag, attributes = {}, ...children) =>
  fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const icon = (name) =>
  svg("svg", { class: "icon", "aria-hidden": true }, svg("use", { href: `#i-${name}` }));

export const iconButton = (name, words, attributes) =>
  el("button", { type: "button", "aria-label": words, title: words, ...attributes }, icon(name));

/** Shows `text` in an element, or hides the element when there is none. */
export function showText(node, text) {
  node.hidden = !text;
  if (node.textContent !== (text || "")) node.textContent = text || "";
}

/** The page's empty state: a [title, explanation], or nothing to hide it. */
export function showEmpty(words) {
  $("#empty").hidden = !words;
  if (words) [$("#empty h2").textContent, $("#empty p").textContent] = words;
}

/** A <details> that lists the first `lines` of `total`. It is hidden when there are none. */
export function showLines(details, summary, lines, total) {
  details.hidden = !total;
  $("summary", details).textContent = summary;
  const listed = lines.length < total ? [...lines, "…"] : lines;
  $("ul", details).replaceChildren(...listed.map((line) => el("li", {}, line)));
}

export function showRows(table, rows) {
  table.hidden = !rows.length;
  const row = (cells) => el("tr", {}, ...cells.map((cell) => el("td", {}, String(cell))));
  table.tBodies[0].replaceChildren(...rows.map(row));
}
