import { get, post, session } from "./api.js";
import { button, emotionChips, empty, field, fill, form, h, heading, signed, table, toast } from "./dom.js";
import { planForm } from "./tests.js";

// By brand, and kept while the marketer looks at other sections.
const desks = new Map();

export async function write() {
  if (!desks.has(session.brand)) desks.set(session.brand, { subject: "", brief: "", emotions: [], lines: [] });
  const desk = desks.get(session.brand);
  const rules = await get("v1/rules");
  const [results, inbox, plan] = [h(".stack", { "aria-live": "polite" }), h(".phone"), h("")];

  function drawAside() {
    const shown = desk.lines.filter((line) => line.state !== "rejected");
    const approved = shown.filter((line) => line.state === "approved");
    const mail = (subject, label) =>
      h(".mail", {}, h(".avatar", { "aria-hidden": "true" }, session.brand[0]),
        h("", {}, h("p.soft.small", {}, label), h("p", {}, h("strong", {}, subject))));
    fill(inbox, h("h2", {}, "Inbox"), mail(desk.answer?.draft ?? "Your subject line", "Your draft"),
      shown.map((line) => mail(line.text, `Suggestion ${desk.lines.indexOf(line) + 1}`)));
    fill(plan, approved.length > 0 && planForm(desk.answer.draft, approved));
  }

  function draw() {
    const { answer } = desk;
    fill(results, answer
      ? [
          answer.keep_draft && h("p.notice.warn", {}, `Keep your draft: ${answer.reason}.`),
          desk.lines.map((line) => suggestion(desk, line, drawAside)),
          answer.rejected.length > 0 && h("details.card", {},
            h("summary", {}, `Why other lines were rejected (${answer.rejected.length})`),
            table(["Line", "Reason"], answer.rejected.map((each) => [each.subject, each.reasons.join("; ")]))),
        ]
      : empty("No suggestions yet", "Type a draft and press Enter. Facts, codes and merge tags stay as they are."));
    drawAside();
  }

  async function improve(given) {
    const asked = { subject: given.get("subject"), brief: given.get("brief"), emotions: given.getAll("emotions") };
    fill(results, empty("Writing…", "Each line is checked against your draft before you see it."));
    try {
      const answer = await post("v1/improve", { ...asked, include_rejected: true });
      const kept = desk.lines.filter((line) => line.state === "approved" && answer.draft === desk.answer.draft);
      const fresh = answer.suggestions.filter((each) => !kept.some((line) => line.text === each.subject));
      Object.assign(desk, asked, { answer, lines: [...kept, ...fresh.map((each) => ({ ...each, text: each.subject }))] });
    } finally {
      draw();
    }
  }

  draw();
  return [
    heading("Improve a subject line", "Approve the lines you like, then test them against your draft."),
    h(".columns", {},
      h(".stack", {},
        h(".card", {}, form("Suggest lines", improve,
          field("Draft", h("input", {
            name: "subject", value: desk.subject, required: true, autofocus: true, autocomplete: "off",
            placeholder: "Save up to 30% on garden furniture until Sunday",
          })),
          emotionChips(["Emotions ", h("span.soft.small", {}, "optional")], desk.emotions, rules.allowed_emotions),
          h("details", { open: Boolean(desk.brief) }, h("summary", {}, "Add a brief"),
            h("textarea", { name: "brief", rows: 3, "aria-label": "Brief", placeholder: "Facts that a rewrite may use" }, desk.brief)))),
        results),
      h("aside.stack", { "aria-label": "Preview and test" }, plan, inbox)),
  ];
}

function highlighted(draft, text) {
  const plain = (word) => word.toLowerCase().replace(/[^\p{L}\p{N}]/gu, "");
  const had = new Set(["", ...draft.split(/\s+/).map(plain)]);
  const runs = [];
  for (const word of text.split(" ")) {
    const added = !had.has(plain(word));
    if (runs.at(-1)?.added === added) runs.at(-1).words.push(word);
    else runs.push({ added, words: [word] });
  }
  return runs.map(({ added, words }, n) => [n > 0 && " ", added ? h("mark", {}, words.join(" ")) : words.join(" ")]);
}

function suggestion(desk, line, changed) {
  const { draft } = desk.answer;
  const [shown, about, verdict] = [h("p.line"), h(".row"), h("", { role: "status" })];
  const editor = h("input", { value: line.text, "aria-label": "Edit the line", hidden: true, oninput: edited });
  const approve = button("Approve", () => judge("approved"));
  const reject = button("Reject", () => judge("rejected"), ".quiet");
  const element = h("article.card.stack.tight", {}, shown, editor, verdict, h(".row", {}, about,
    h(".row.push", {}, button("Edit", edit, ".quiet"), button("Copy", copy, ".quiet"), reject, approve)));
  let timer;

  function draw() {
    const isEdited = line.text !== line.subject;
    const range = line.expected_lift_interval?.map(signed).join(" to ");
    fill(shown, highlighted(draft, line.text));
    fill(about,
      isEdited ? h("span.tag", {}, "edited") : line.emotions.map((each) => h("span.tag", {}, each)),
      line.source !== "copylift" && h("span.tag.warn", {}, line.source),
      range && !isEdited && h(`span.tag.${line.expected_lift > 0 ? "good" : "warn"}`, {},
        `${signed(line.expected_lift)} expected (${range})`),
      h("span.soft.small", {}, `${[...line.text].length} characters`));
    for (const state of ["approved", "rejected"]) element.classList.toggle(state, line.state === state);
    fill(approve, line.state === "approved" ? "Approved ✓" : "Approve");
    fill(reject, line.state === "rejected" ? "Rejected" : "Reject");
  }

  function edit() {
    editor.hidden = false;
    editor.focus();
  }

  function edited() {
    Object.assign(line, { text: editor.value, state: null });
    draw();
    changed();
    fill(verdict, h("p.notice", {}, "Checking…"));
    clearTimeout(timer);
    timer = setTimeout(recheck, 400);
  }

  async function recheck() {
    const { text } = line;
    const [style, words] = await post("v1/check", { draft, candidates: [text], brief: desk.brief }).then(
      ({ results: [result] }) =>
        result.acceptable ? ["good", "Passes the checks."] : ["bad", `This line ${result.reasons.join("; ")}.`],
      (error) => ["bad", text.trim() ? error.message : "The line is empty."]);
    if (text === line.text) fill(verdict, h(`p.notice.${style}`, {}, words));
  }

  async function judge(state) {
    if (line.state === state) return;
    const opinion = state === "rejected" ? { action: "reject", subject: line.text }
      : line.text === line.subject ? { action: "approve" } : { action: "edit", edited: line.text };
    await post("v1/feedback", { draft, subject: line.subject, brief: desk.brief, ...opinion });
    line.state = state;
    draw();
    changed();
  }

  async function copy() {
    if (navigator.clipboard) {
      await navigator.clipboard.writeText(line.text);
      return toast("Copied.");
    }
    // Browsers offer no clipboard to a page on plain HTTP.
    edit();
    editor.select();
    toast("The line is selected; copy it from there.");
  }

  draw();
  return element;
}
