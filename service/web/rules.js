import { call, can, get } from "./api.js";
import { card, emotionChips, field, form, h, heading, select, toast } from "./dom.js";

const lines = (text) => text.split("\n").map((line) => line.trim()).filter(Boolean);

export async function rules() {
  const [saved, learning] = await Promise.all([get("v1/rules"), get("v1/learning")]);
  return [heading("Brand rules", "They apply to every suggestion and check for this brand."), wording(saved), can("data") && goal(learning)];
}

function wording(saved) {
  const save = async (given) => {
    await call("PUT", "v1/rules", {
      max_length: Number(given.get("max_length")) || null,
      emoji: given.get("emoji") || null,
      capitalisation: given.get("capitalisation") || null,
      locked_phrases: lines(given.get("locked_phrases")),
      banned_words: lines(given.get("banned_words")),
      allowed_emotions: given.getAll("emotions"),
    });
    toast("Rules saved.");
  };
  const list = (name) => h("textarea", { name, rows: 4 }, saved[name].join("\n"));
  const cases = [["", "Follow the draft"], ["as_written", "As the model writes"], ["sentence", "Sentence case"], ["title", "Title Case"], ["lower", "lower case"]];
  return card("Wording", form("Save the rules", save,
    h(".fields", {},
      field("Most characters", h("input", { name: "max_length", type: "number", min: 1, max: 300, value: saved.max_length })),
      field("Emoji", select("emoji", [["", "Keep the draft's"], ["none", "Remove them"]], saved.emoji)),
      field("Capitals", select("capitalisation", cases, saved.capitalisation))),
    h(".fields", {},
      field("Locked phrases", list("locked_phrases"), "One a line. Kept word for word wherever the draft has them."),
      field("Banned words", list("banned_words"), "One a line.")),
    emotionChips(["Allowed emotions ", h("span.soft.small", {}, "choose none to allow all")], saved.allowed_emotions)));
}

function goal(saved) {
  const save = async (given) => {
    await call("PUT", "v1/learning", Object.fromEntries([...given].filter(([, value]) => value)));
    toast("Training settings saved.");
  };
  const number = (name) => h("input", { name, type: "number", min: 0, step: "any", required: true, value: saved[name] });
  const goals = [["", "Clicks, or what was recorded"], ...["clicks", "conversions", "revenue", "opens"].map((each) => [each, each])];
  return card("Training", form("Save the settings", save,
    h(".fields", {},
      field("Goal", select("goal", goals, saved.goal)),
      field("An unsubscribe costs", number("unsubscribe_cost"), "In clicks."),
      field("A complaint costs", number("complaint_cost"), "In clicks.")),
    h(".fields", {},
      field("Hours before a test counts", number("maturity_hours")),
      field("Schedule", h("input", { name: "schedule", value: saved.schedule, placeholder: "0 2 * * *" }), "Five cron fields, or “off”."),
      field("Time zone", h("input", { name: "time_zone", value: saved.time_zone })))));
}
