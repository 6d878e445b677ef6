// Builders of elements. A string always becomes a text node, never markup.

function fill(element, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (name.startsWith("on")) element.addEventListener(name.slice(2), value);
    else if (name === "style") Object.assign(element.style, value);
    else if (value !== false && value != null) element.setAttribute(name, value);
  }
  element.append(...children.flat(Infinity).filter((child) => child !== false && child != null));
  return element;
}

export const h = (tag, attributes = {}, ...children) => fill(document.createElement(tag), attributes, children);

export const svg = (tag, attributes = {}, ...children) =>
  fill(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

export const note = (text) => h("p", { class: "note" }, text);

export const problem = (error) => h("pre", { class: "problem", role: "alert" }, error.message);

export const badge = (text, tone = "") => h("span", { class: `badge ${tone}` }, text);

export const card = (title, tools, ...body) =>
  h("section", { class: "card", "aria-label": title }, h("header", {}, h("h2", {}, title), tools), body);

// later returns a placeholder that is filled with a promise's result, or with its error.
export function later(promise) {
  const place = h("div", { "aria-busy": "true" }, note("Loading…"));
  promise
    .catch(problem)
    .then((content) => place.replaceChildren(...[content].flat()))
    .then(() => place.removeAttribute("aria-busy"));
  return place;
}

// grid lays out rows under columns of the form {title, cell(row), class}.
export function grid(columns, rows) {
  const heads = columns.map((column) => h("th", { scope: "col", class: column.class }, column.title));
  const line = (row) => h("tr", {}, columns.map((column) => h("td", { class: column.class }, column.cell(row))));
  return h("div", { class: "grid", tabindex: 0 }, h("table", {}, h("thead", {}, h("tr", {}, heads)), h("tbody", {}, rows.map(line))));
}

// bar draws parts of the form [amount, class] as shares of a whole.
export function bar(whole, ...parts) {
  const part = ([amount, tone]) => amount > 0 && h("i", { class: tone, style: { width: `${(100 * amount) / whole}%` } });
  return h("div", { class: "bar" }, parts.map(part));
}

// choices is a row of buttons of which one is selected, initially the first.
export function choices(labels, choose) {
  const press = (label) => (event) => {
    for (const button of buttons) button.setAttribute("aria-pressed", button === event.currentTarget);
    choose(label);
  };
  const buttons = labels.map((label, i) => h("button", { "aria-pressed": String(i === 0), onclick: press(label) }, label));
  return h("div", { class: "choices", role: "group" }, buttons);
}
