import { call, can, download, get } from "./api.js";
import { button, card, count, counted, empty, failure, field, fill, form, h, heading, select, table, toast, when } from "./dom.js";
import { readoutCard, readoutOf } from "./tests.js";

const MAPPED = {
  campaign_id: "Campaign", subject: "Subject", recipients: "Delivered", clicks: "Clicks",
  sent_at: "Date", opens: "Opens", unsubscribes: "Unsubscribes", complaints: "Complaints",
  conversions: "Conversions", revenue: "Revenue", sender: "Sender", content: "Content", preheader: "Preview text",
};
const MOST_MEGABYTES = 64;
const leftOut = (reasons) => Object.entries(reasons).map(([why, rows]) => h("p.notice.warn", {}, `${count(rows)} left out: ${why}.`));
const imported = (done) => [
  h("p.notice.good", {}, `${count(done.added)} added, ${count(done.updated)} updated, ${count(done.unchanged)} unchanged.`),
  leftOut(done.left_out),
];

export async function history(campaign) {
  if (campaign) return [heading(campaign, h("a", { href: "#history" }, "All campaigns")), readoutCard(await readoutOf(campaign))];
  const stored = h("");
  const refresh = async () => fill(stored, await campaigns());
  const [connector] = await Promise.all([mailchimp(refresh), refresh()]);
  return [heading("History", "Your past A/B tests are what copylift learns from."), upload(refresh), stored, connector];
}

async function campaigns() {
  const found = await get("v1/history");
  if (!found.total) return empty("No tests stored yet", "Upload an export above. About 40 campaigns are enough for a first training run.");
  return card(counted(found.total, "campaign"),
    table(["Latest", "Sent", "Lines", "Recipients"], found.campaigns.map((each) => [
      h("a", { href: `#history/${encodeURIComponent(each.campaign_id)}` }, each.subjects[0]),
      when(each.sent_at), each.subjects.length, count(each.recipients),
    ])),
    h(".row", {}, button("Download all", () => download("v1/history/export", "history.csv"))));
}

function upload(refresh) {
  const outcome = h(".stack", { "aria-live": "polite" });
  const chooser = h("input", { type: "file", accept: ".csv,.tsv,.txt,.xlsx", onchange: () => look({}, "") });

  async function look(mapping, order, focus) {
    const [file] = chooser.files;
    if (!file) return fill(outcome);
    const query = [["name", file.name.slice(-200)], ...Object.entries(mapping).map((pair) => ["column", pair.join("=")])];
    if (order) query.push(["date_order", order]);
    try {
      if (file.size > MOST_MEGABYTES << 20) throw new Error(`That file is over ${MOST_MEGABYTES} MB. Split it, or use “copylift import”.`);
      fill(outcome, h("p.soft", {}, "Reading…"));
      const found = await call("POST", "v1/history/preview", file, query);
      const store = async () => {
        fill(outcome, imported(await call("POST", "v1/history", file, query)));
        chooser.value = "";
        await refresh();
      };
      const headers = [["", "None"], ...found.header.filter((each) => each.trim()).map((each) => [each, each])];
      const columns = Object.entries(MAPPED).map(([name, label]) => field(label, select(name, headers, found.columns[name],
        { onchange: ({ target }) => look({ ...mapping, [name]: target.value }, order, name) })));
      const orders = [["", "As the file shows"], ["day-first", "Day first"], ["month-first", "Month first"]];
      const names = Object.keys(found.sample[0] ?? {}).slice(0, 4);
      fill(outcome,
        found.problem ? failure(new Error(found.problem))
          : h("p.notice", {}, `${counted(found.rows, "line")} in ${counted(found.campaigns, "campaign")}, read as the ${found.format} format.`),
        leftOut(found.left_out),
        found.header.length > 1 && h("details", { open: Boolean(found.problem || focus) }, h("summary", {}, "Columns"),
          h(".fields", {}, columns, field("Dates such as 03/04", select("order", orders, order,
            { onchange: ({ target }) => look(mapping, target.value, "order") })))),
        found.rows > 0 && form("Import", store,
          table(names.map((name) => MAPPED[name] ?? name), found.sample.map((row) => names.map((name) => row[name])))));
      outcome.querySelector(`[name=${focus}]`)?.focus();
    } catch (error) {
      fill(outcome, failure(error));
    }
  }

  return card("Upload an export",
    field("File", chooser, "From Mailchimp, Klaviyo or Iterable, or any CSV or Excel file with one row for each subject line. You see a preview first."),
    outcome);
}

async function mailchimp(refresh) {
  const element = h("");
  async function draw(...news) {
    const { connected, synced_at } = await get("v1/mailchimp");
    const sync = async () => {
      await draw(imported(await call("POST", "v1/mailchimp/sync")));
      await refresh();
    };
    const connect = async (given) => {
      await call("PUT", "v1/mailchimp", { api_key: given.get("key") });
      toast("Connected.");
      await draw();
    };
    fill(element, card("Mailchimp", news, connected
      ? [
          h("p.soft", {}, `Tests are fetched before each training run. ${synced_at ? `Last synced ${when(synced_at)}.` : ""}`),
          h(".row", {}, button("Sync now", sync),
            can("admin") && button("Disconnect", () => call("DELETE", "v1/mailchimp").then(() => draw()), ".quiet")),
        ]
      : can("admin")
        ? form("Connect", connect, field("API key", h("input", { name: "key", type: "password", required: true, autocomplete: "off" }),
            "Finished tests are then fetched each night."))
        : h("p.soft", {}, "An admin can connect Mailchimp, so that finished tests arrive each night.")));
  }
  await draw();
  return element;
}
