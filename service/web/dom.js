// Every element is built here, from text nodes: nothing that a user typed is parsed as HTML.
export function h(name, properties, ...children) {
  const [tag, ...classes] = name.split(".");
  const element = document.createElement(tag || "div");
  element.classList.add(...classes);
  for (const [key, value] of Object.entries(properties ?? {})) {
    if (key.startsWith("on")) element.addEventListener(key.slice(2), value);
    else if (value != null && value !== false) element.setAttribute(key, value === true ? "" : value);
  }
  return fill(element, children);
}

export function fill(element, ...children) {
  element.replaceChildren(...children.flat(Infinity).filter((child) => child || child === 0));
  return element;
}

export const heading = (title, lead) => h("", {}, h("h1", {}, title), h("p.soft", {}, lead));
export const card = (title, ...children) => h("section.card.stack", {}, h("h2", {}, title), children);
export const empty = (title, advice) => h(".empty", {}, h("h2", {}, title), h("p.soft", {}, advice));
export const failure = (error) => h("p.notice.bad", { role: "alert" }, error.message);
export const field = (label, control, hint) =>
  h("label.field", {}, label, control, hint && h("span.soft.small", {}, hint));

export const select = (name, choices, chosen, properties) =>
  h("select", { name, ...properties },
    choices.map(([value, text]) => h("option", { value, selected: value === (chosen ?? "") }, text)));

export const table = (header, rows) =>
  h(".scroll", {}, h("table", {},
    h("thead", {}, h("tr", {}, header.map((name) => h("th", { scope: "col" }, name)))),
    h("tbody", {}, rows.map((cells) => h("tr", {}, cells.map((cell, n) => h("td", { "data-label": header[n] }, cell)))))));

const EMOTIONS = `achievement attention challenge curiosity encouragement excitement exclusivity
  fascination gratification gratitude intimacy luck regret safety urgency`.split(/\s+/);

export const emotionChips = (legend, chosen, offered = []) =>
  h("fieldset", {}, h("legend", {}, legend), h(".row", {},
    (offered.length ? offered : EMOTIONS).map((value) =>
      h("label.chip", {},
        h("input", { type: "checkbox", name: "emotions", value, checked: chosen.includes(value) }),
        value))));

// Marked busy rather than disabled, which would drop the keyboard's focus.
async function whileBusy(control, work, report) {
  if (control.hasAttribute("aria-busy")) return;
  control.setAttribute("aria-busy", "true");
  try {
    await work();
  } catch (error) {
    report(error);
  }
  control.removeAttribute("aria-busy");
}

export function button(label, work, style = "") {
  const onclick = () => whileBusy(control, work, (error) => toast(error.message));
  const control = h(`button${style}`, { type: "button", onclick }, label);
  return control;
}

export function form(label, submit, ...children) {
  const [control, problem] = [h("button.primary", {}, label), h("")];
  const onsubmit = (event) => {
    event.preventDefault();
    fill(problem);
    whileBusy(control, () => submit(new FormData(element)), (error) => fill(problem, failure(error)));
  };
  const element = h("form.stack", { onsubmit }, children, problem, h(".row", {}, control));
  return element;
}

let toastTimer;
export function toast(message) {
  const element = fill(document.querySelector(".toast"), message);
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(element), 5000);
}

export const count = (value) => value?.toLocaleString("en") ?? "";
export const counted = (value, noun) => `${count(value)} ${noun}${value === 1 ? "" : "s"}`;
export const percent = (value, digits = 0) => (value == null ? "" : `${(100 * value).toFixed(digits)}%`);
export const signed = (value) => (value >= 0 ? "+" : "") + percent(value);
export const when = (time) =>
  time ? new Date(`${time}Z`).toLocaleString("en", { dateStyle: "medium", timeStyle: "short" }) : "";
