import { call, download, get, post } from "./api.js";
import { button, card, count, counted, empty, field, fill, form, h, heading, percent, signed, table, toast, when } from "./dom.js";

const typed = { list_size: "", base_rate: "" };

export function planForm(draft, approved) {
  const input = (name, limits) =>
    h("input", { name, type: "number", value: typed[name], oninput: ({ target }) => (typed[name] = target.value), ...limits });
  const submit = async (given) => {
    const plan = await post("v1/tests", {
      draft,
      lines: approved.map(({ text, subject, source }) => ({ subject: text, source: text === subject ? source : `${source}, edited` })),
      list_size: Number(given.get("list_size")),
      base_rate: given.get("base_rate") ? given.get("base_rate") / 100 : null,
      campaign_id: given.get("campaign_id") || null,
      in_waves: given.has("in_waves"),
    });
    location.hash = `tests/${plan.id}`;
  };
  return card(`Test ${counted(approved.length, "line")} against your draft`,
    form("Plan the test", submit,
      field("People on the list", input("list_size", { min: 2, required: true })),
      field("Usual click rate, %", input("base_rate", { min: 0.01, max: 90, step: "any" }), "Leave it empty to go by your history."),
      h("details", {}, h("summary", {}, "Results will be imported"),
        field("The campaign's id in your tool", h("input", { name: "campaign_id" }), "So that its results find this test.")),
      h("label", {}, h("input", { type: "checkbox", name: "in_waves" }), " I send in waves")));
}

export async function tests(id) {
  if (id) return planned(await get(`v1/tests/${encodeURIComponent(id)}`));
  const plans = await get("v1/tests", [["limit", 200]]);
  return [
    heading("Tests", "Results that you enter here teach tonight's model."),
    plans.length
      ? card("Planned tests", table(["Draft", "Lines", "Planned"], plans.map((plan) =>
          [h("a", { href: `#tests/${plan.id}` }, plan.name), plan.arms.length, when(plan.created_at)])))
      : empty("No tests yet", ["Approve a line under ", h("a", { href: "#write" }, "Write"), " to plan one."]),
  ];
}

export const readoutOf = (campaign) => get("v1/results", [["campaign_id", campaign]]);

const chance = (value) => (value > 0.99 ? "over 99%" : value != null && value < 0.01 ? "under 1%" : percent(value));

export function readoutCard({ verdict, notes, goal, arms }) {
  const lift = (arm) =>
    arm.left_out ?? (arm.lift ? `${signed(arm.lift.value)} (${signed(arm.lift.low)} to ${signed(arm.lift.high)})` : arm.control && "control");
  return card("Result", h("p.notice", {}, verdict),
    table(["Line", "Recipients", `Rate of ${goal}`, "Chance of being best", "Lift over control"], arms.map((arm) =>
      [arm.subject, count(arm.recipients), goal === "revenue" ? arm.rate?.toFixed(3) : percent(arm.rate, 2), chance(arm.chance_best), lift(arm)])),
    h("p.soft.small", {}, ["Lifts allow for a winner's luck; the ranges are 95% intervals.", ...notes].join(" ")));
}

async function planned(plan) {
  const { goal } = await get("v1/learning");
  const columns = [...new Set(["recipients", "clicks", goal ?? "clicks", "unsubscribes", "complaints"])];
  const path = `v1/tests/${plan.id}`;
  const [result, arms] = [h("", { "aria-live": "polite" }), h(".stack")];
  const { sizing } = plan;

  function drawArms() {
    const shares = plan.waves.at(-1);
    fill(arms, table(["Line", "Written by", plan.waves.length > 1 ? `Share of wave ${plan.waves.length}` : "Share"],
      plan.arms.map((arm, n) => [[arm.subject, " ", n === 0 && h("span.tag", {}, "control")], arm.source, percent(shares[n])])));
  }

  async function record(given) {
    const counts = (n) => columns.filter((name) => given.get(name + n) !== "").map((name) => [name, Number(given.get(name + n))]);
    fill(result, readoutCard(await call("PUT", `${path}/results`, { arms: plan.arms.map((_, n) => Object.fromEntries(counts(n))) })));
    result.scrollIntoView({ block: "nearest" });
  }

  async function nextWave() {
    const before = plan.waves.length;
    plan = await call("POST", `${path}/waves`);
    if (plan.waves.length === before) toast("The shares stay as they are until you enter new results.");
    drawArms();
  }

  drawArms();
  const known = await readoutOf(plan.campaign_id).catch((error) => (error.status === 404 ? null : Promise.reject(error)));
  fill(result, known && readoutCard(known));
  const cell = (name, n) =>
    h("input", { name: name + n, type: "number", min: 0, step: name === "revenue" && "any", required: columns.indexOf(name) < columns.length - 2, "aria-label": `${name} of line ${n + 1}` });
  return [
    heading(plan.name, `Planned ${when(plan.created_at)}, for ${count(plan.list_size)} people at a ${percent(plan.base_rate, 1)} click rate.`),
    result,
    card("Plan",
      sizing.warning
        ? h("p.notice.warn", {}, sizing.warning)
        : h("p.notice.good", {}, `Test on ${count(sizing.per_arm * plan.arms.length)} people and keep ${count(sizing.remainder)} for the winner. That can detect a lift of ${percent(sizing.smallest_lift)}.`),
      arms,
      h(".row", {},
        button("Download for your campaign tool", () => download(`${path}/file`, `${plan.id}.csv`)),
        button("Work out the next wave", nextWave))),
    card("Enter the results", h("p.soft", {}, "Totals so far, in unique people, without the winner's later send. The last two columns are optional."),
      form("Save and read the result", record,
        table(["Line", ...columns.map((name) => name[0].toUpperCase() + name.slice(1))],
          plan.arms.map((arm, n) => [arm.subject, ...columns.map((name) => cell(name, n))])))),
  ];
}
