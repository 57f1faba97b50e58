import { h } from "./dom.js";

export const session = { key: localStorage.getItem("key"), brand: localStorage.getItem("brand") };

export function remember(name, value) {
  session[name] = value;
  if (value) localStorage.setItem(name, value);
  else localStorage.removeItem(name);
}

async function send(method, path, body, query = []) {
  const isFile = body instanceof Blob;
  const response = await fetch(`${path}?${new URLSearchParams([["brand", session.brand ?? "default"], ...query])}`, {
    method,
    body: isFile || !body ? body : JSON.stringify(body),
    headers: {
      Authorization: `Bearer ${encodeURI(session.key)}`,
      "Content-Type": isFile ? "application/octet-stream" : "application/json",
    },
  }).catch(() => {
    throw new Error("The server does not answer. Check your connection and try again.");
  });
  if (response.ok) return response;
  const { detail = `the server answered ${response.status}` } = await response.json().catch(() => ({}));
  throw Object.assign(new Error(detail[0].toUpperCase() + detail.slice(1)), { status: response.status });
}

export async function call(...request) {
  const response = await send(...request);
  return response.status === 204 ? null : response.json();
}

export const get = (path, query) => call("GET", path, undefined, query);
export const post = (path, body) => call("POST", path, { brand: session.brand, ...body });
export const can = (role) => session.role === "admin" || session.role === role;

export async function download(path, name) {
  const href = URL.createObjectURL(await (await send("GET", path)).blob());
  h("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

export async function reportFrame(path, title) {
  return h("iframe", { sandbox: "", title, srcdoc: await (await send("GET", path)).text() });
}
