import { call, get, remember, session } from "./api.js";
import { button, card, failure, field, fill, form, h, select, toast } from "./dom.js";
import { history as historyView } from "./history.js";
import { insights, models } from "./models.js";
import { rules } from "./rules.js";
import { tests } from "./tests.js";
import { write } from "./write.js";

const VIEWS = { write, tests, history: historyView, insights, models, rules };
const [main, nav, account] = ["main", "nav", ".account"].map((part) => document.querySelector(part));
let latest = 0;

async function show() {
  if (!session.role || location.hash.startsWith("#code=")) return start();
  const [wanted, ...rest] = location.hash.slice(1).split("/");
  const name = Object.hasOwn(VIEWS, wanted) ? wanted : "write";
  const titled = (text) => text[0].toUpperCase() + text.slice(1);
  const turn = ++latest;
  toast("");
  fill(nav, Object.keys(VIEWS).map((each) =>
    h("a", { href: `#${each}`, "aria-current": each === name && "page" }, titled(each))));
  let view;
  try {
    view = await VIEWS[name](...rest.map(decodeURIComponent));
  } catch (error) {
    if (error.status === 401) return signIn(new Error("Your key no longer works."));
    view = [failure(error), h(".row", {}, button("Try again", show))];
  }
  if (turn !== latest) return;
  // Only now, since the last view stays up while this one loads.
  document.title = `${titled(name)} · copylift`;
  fill(main, h(".stack", {}, view));
  (main.querySelector("[autofocus]") ?? main).focus({ preventScroll: true });
}

function signIn(error) {
  remember("key", null);
  session.role = null;
  fill(nav);
  fill(account);
  const key = h("input", { name: "key", type: "password", required: true, autocomplete: "current-password" });
  const submit = () => {
    remember("key", key.value.trim());
    return start();
  };
  fill(main, h(".narrow", {}, card("Sign in", error && failure(error),
    form("Sign in", submit, field("Your key", key, "Ask whoever runs copylift; “copylift keys create” makes one.")))));
  key.focus();
}

function brandChooser({ brands, every_brand }) {
  const onchange = ({ target }) => {
    remember("brand", target.value.trim().toLowerCase() || "default");
    location.hash = location.hash.split("/")[0];
    show();
  };
  const properties = { "aria-label": "Brand", onchange };
  if (!every_brand) return select("brand", brands.map((each) => [each, each]), session.brand, properties);
  return [
    h("input", { ...properties, value: session.brand, list: "brands" }),
    h("datalist", { id: "brands" }, brands.map((value) => h("option", { value }))),
  ];
}

async function start() {
  try {
    if (location.hash.startsWith("#code=")) {
      const code = location.hash.slice(6);
      history.replaceState(null, "", location.pathname);
      const redeemed = call("POST", "sign-in", { code }).then(({ key }) => remember("key", key));
      await (session.key ? redeemed.catch(() => {}) : redeemed);
    }
    if (!session.key) return signIn();
    const me = await get("v1/me");
    session.role = me.role;
    if (!session.brand || !(me.every_brand || me.brands.includes(session.brand))) {
      remember("brand", me.brands.includes("default") ? "default" : me.brands[0]);
    }
    fill(account, h("label", {}, h("span.soft.small", {}, "Brand"), brandChooser(me)), button("Sign out", () => (signIn(), location.reload()), ".quiet"));
    await show();
  } catch (error) {
    if (error.status === 401) signIn(session.key ? new Error("That key does not work.") : error);
    else fill(main, h(".stack", {}, failure(error), h(".row", {}, button("Try again", start))));
  }
}

addEventListener("hashchange", show);
start();
