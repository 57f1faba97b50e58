import { call, can, download, get, post, reportFrame } from "./api.js";
import { button, card, empty, fill, h, heading, percent, table, when } from "./dom.js";

const STYLES = { succeeded: ".good", failed: ".bad", skipped: ".warn" };

export async function insights(version) {
  const { served, versions } = await get("v1/models");
  const tested = versions.filter(({ metrics }) => metrics.ranker);
  const chosen = version ?? (tested.find(({ id }) => id === served) ?? tested.at(-1))?.id;
  const path = `v1/models/${encodeURIComponent(chosen)}/report`;
  const missing = (error) => (error.status === 404 ? null : Promise.reject(error));
  const [field, report] = await Promise.all([get("v1/field"), chosen && reportFrame(path, "The model's report").catch(missing)]);
  return [
    heading("Insights", "What your tests show, and what the model learned from them."),
    !version && card("Is copylift paying for itself?",
      field.sources.length ? await reportFrame("v1/field/report", "Clicks by who wrote the line") : h("p.soft", {}, field.verdict)),
    report
      ? card("What your audience responds to", report, h(".row", {}, button("Download the report", () => download(path, `${chosen}.html`))))
      : empty("No report yet", ["Each training run makes one. Start by uploading your ", h("a", { href: "#history" }, "history"), "."]),
  ];
}

export async function models() {
  const element = h(".stack");
  let drawn, timer;

  async function draw() {
    const [registry, runs] = await Promise.all([get("v1/models"), get("v1/runs", [["limit", 20]])]);
    const busy = runs.some((run) => !run.finished_at);
    clearTimeout(timer);
    if (busy) timer = setTimeout(() => element.isConnected && draw().catch(() => {}), 3000);
    // Redrawing what has not changed would drop the keyboard's focus.
    if (drawn === (drawn = JSON.stringify([registry, runs]))) return;
    const then = (request) => () => request().then(draw);
    const state = (id) => id === (registry.served ?? "starter")
      ? h("span.tag.good", {}, "in use")
      : can("data") && button("Use this one", then(() => call("POST", `v1/models/${id}/promote`)));
    const rows = registry.versions.toReversed().map(({ id, created_at, metrics }) => [
      h("a", { href: `#insights/${id}` }, id), when(created_at), percent(metrics.ranker?.accuracy?.value), state(id),
    ]);
    fill(element,
      card("Versions",
        table(["Model", "Trained", "Winners picked on held-out tests", "State"], [...rows, ["Starter", "Before your data", "", state("starter")]]),
        can("data") && registry.served && h(".row", {}, button("Roll back", then(() => call("POST", "v1/models/rollback"))))),
      card("Training runs",
        h("p.soft", {}, registry.next_run ? `The next is due ${when(registry.next_run)}, if anything is new.` : "Nightly training is off."),
        runs.length > 0 && table(["Started", "Status", "Outcome"], runs.map((run) =>
          [when(run.created_at), h(`span.tag${STYLES[run.status] ?? ""}`, {}, run.status), run.outcome ?? "This can take half an hour. Suggestions keep working."])),
        can("data") && !busy && h(".row", {}, button("Train now", then(() => post("v1/runs")), ".primary"))));
  }

  await draw();
  return [heading("Models", "A new model is used only once it beats the current one on tests that it has not seen."), element];
}
