// Everything that a page or a model wrote is shown through text nodes, never parsed as markup.
"use strict";

const ROWS_AT_ONCE = 300;
const MAX_INDENT = 14;
const MARKS = { success: "✓", failure: "✕", unscored: "?", mixed: "±" };
const FILTERS = ["task", "outcome", "round", "search"];
// An opening bracket of simplified HTML with its tag and id, or a closing one.
const BRACKET = /(<(?:[\w:-]*(?:\[[A-Z]{1,3}\])?\||(?= ))|>)/;
const POINTED = /^(\w+_at|drag_to)\(([^)]*)\)$/;

const byId = (id) => document.getElementById(id);
const readJson = (id) => JSON.parse(byId(id).textContent);
const plural = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
const inOrder = new Intl.Collator("en", { numeric: true }).compare;

const rows = readJson("index")
  .map((row, number) => ({ ...row, number, outcome: outcomeOf(row.outcomes) }))
  .sort((a, b) => inOrder(a.task, b.task) || inOrder(a.round, b.round) || inOrder(a.seed, b.seed) || a.attempt - b.attempt);
const state = { matches: [], listed: 0, row: null, tries: [], member: 0, episode: null, step: 0 };

/** An unscored try says nothing, unless all are. */
function outcomeOf(outcomes) {
  const scored = new Set(outcomes.filter((outcome) => outcome !== "unscored"));
  return scored.size > 1 ? "mixed" : ([...scored][0] ?? "unscored");
}

function element(tag, className, ...children) {
  const node = document.createElement(tag);
  node.className = className;
  node.append(...children);
  return node;
}

/** Fills a field, and hides its section if there is nothing to show. */
function fill(id, text) {
  byId(id).textContent = text ?? "";
  byId(id).closest("section").hidden = !text;
}

function markCurrent(container, position) {
  [...container.children].forEach((child, n) => child.setAttribute("aria-current", n === position));
}

function applyFilters() {
  const [task, outcome, round, search] = FILTERS.map((id) => byId(id).value);
  state.matches = rows.filter(
    (row) =>
      (!task || row.task === task) &&
      (!round || row.round === round) &&
      (!outcome || row.outcome === outcome || row.outcomes.includes(outcome)) &&
      row.goal.toLowerCase().includes(search.trim().toLowerCase()),
  );
  const outcomes = state.matches.flatMap((row) => row.outcomes);
  const [total, all] = [outcomes.length, rows.flatMap((row) => row.outcomes).length];
  const solved = outcomes.filter((outcome) => outcome === "success").length;
  const share = total ? ` (${((100 * solved) / total).toFixed(1)}%)` : "";
  byId("count").textContent = `${total} of ${plural(all, "episode")}, ${solved} solved${share}`;
  byId("episodes").replaceChildren();
  state.listed = 0;
  listUpTo(ROWS_AT_ONCE);
  if (state.matches.includes(state.row)) showEpisode(state.row, state.step, state.member);
  else showEpisode(state.matches[0], 0);
}

function listUpTo(count) {
  for (const row of state.matches.slice(state.listed, count)) {
    const mark = element("b", row.outcome, MARKS[row.outcome]);
    mark.setAttribute("aria-label", row.outcome);
    const solved = row.outcomes.filter((outcome) => outcome === "success").length;
    const size = row.outcomes.length > 1 ? `${solved} of ${row.outcomes.length}` : plural(row.steps, "step");
    const button = element(
      "button",
      "row",
      mark,
      element("b", "", row.task),
      element("span", "muted", `${row.round ? `round ${row.round}` : `#${row.seed}`} · ${size}`),
      element("span", "muted", row.goal),
    );
    button.addEventListener("click", () => showEpisode(row, 0));
    byId("episodes").append(button);
    state.listed += 1;
  }
  byId("more").hidden = state.listed === state.matches.length;
}

function showEpisode(row, step, member = 0) {
  byId("overview")?.setAttribute("hidden", "");
  state.row = row;
  byId("episode").hidden = !row;
  byId("nothing").hidden = Boolean(row);
  if (!row) return;
  const position = state.matches.indexOf(row);
  listUpTo(position + 1);
  markCurrent(byId("episodes"), position);
  byId("episodes").children[position].scrollIntoView({ block: "nearest" });

  state.tries = readJson(`group-${row.number}`);
  state.member = state.tries[member] ? member : 0;
  const episode = (state.episode = state.tries[state.member]);
  showTries(row, state.tries);
  const facts = episode.expected
    ? [`step ${row.seed}`]
    : [`seed ${row.seed}`, row.attempt && `attempt ${row.attempt}`, `reward ${episode.reward}`];
  if (!["", "answered"].includes(episode.stop_reason)) facts.push(`stopped: ${episode.stop_reason}`);
  facts.unshift(row.round && `round ${row.round}`, (row.round || byId("overview")) && episode.label);
  byId("facts").replaceChildren(
    element("span", `badge ${episode.outcome}`, episode.outcome),
    element("b", "", row.task),
    ...facts.filter(Boolean).map((fact) => element("span", "muted", fact)),
  );
  byId("goal").textContent = episode.steps[0]?.observation.task ?? "";
  fill("answer", episode.answer);
  fill("detail", episode.detail);
  fill("expected", episode.expected && (episode.expected.join("\n") || "No right element is on offer."));
  byId("steps").replaceChildren(...episode.steps.map(stepButton));
  byId("step").hidden = episode.steps.length === 0;
  byId("stepper").hidden = episode.steps.length < 2 || !byId("group").hidden;
  showStep(step);
}

/** A column for each try. Each is marked at the step at which it leaves the best one's path. */
function showTries(row, tries) {
  byId("group").hidden = tries.length < 2 && !row.round;
  const best = tries.reduce((a, b) => (Number(b.reward) > Number(a.reward) ? b : a));
  const longest = Math.max(...tries.map((each) => each.steps.length));
  const numbers = [...Array(longest).keys()];
  const leaves = tries.map(
    (each) => numbers.find((n) => each.steps[n]?.action !== best.steps[n]?.action) ?? Infinity,
  );
  const first = Math.min(...leaves);
  leaves[tries.indexOf(best)] = first;
  byId("parting").textContent = first < longest ? `They part at step ${first + 1}` : "The same actions";
  const heads = tries.map((each) => {
    const reward = each.outcome === "unscored" ? each.detail : `reward ${each.reward}`;
    return element("th", each.outcome, `${MARKS[each.outcome]} ${each.label}`, element("small", "muted", reward));
  });
  const cell = (each, member, n) => {
    const step = each.steps[n];
    if (!step) return element("td", "");
    const button = element("button", step.error ? "failure" : "", step.action ?? "no action");
    const advantage = each.advantages?.[n];
    if (step.reward) button.append(element("small", "muted", `reward ${Number(step.reward.toPrecision(3))}`));
    if (advantage != null) {
      const tone = advantage > 0 ? "success" : advantage < 0 ? "failure" : "muted";
      button.append(element("small", tone, `advantage ${advantage > 0 ? "+" : ""}${advantage.toFixed(2)}`));
    }
    button.addEventListener("click", () => showEpisode(row, n, member));
    return element("td", n < first ? "shared" : n === leaves[member] ? "parts" : "", button);
  };
  byId("tries").replaceChildren(
    element("tr", "", element("th", ""), ...heads),
    ...numbers.map((n) =>
      element("tr", "", element("th", "muted", n + 1), ...tries.map((each, member) => cell(each, member, n))),
    ),
  );
}

function showOverview() {
  byId("overview").hidden = false;
  byId("episode").hidden = byId("nothing").hidden = true;
  state.row = null;
  markCurrent(byId("episodes"), -1);
  history.replaceState(null, "", "#");
}

/** A task or a cell of the overview leads to its episodes. */
function followOverview({ target }) {
  if (target.dataset.task === undefined) return;
  for (const id of FILTERS) byId(id).value = target.dataset[id] ?? "";
  for (const select of document.querySelectorAll("select")) select.selectedIndex = Math.max(0, select.selectedIndex);
  applyFilters();
}

function stepButton(step, number) {
  const label = `${number + 1} ${step.action ?? "no action"}`;
  const button = element("button", step.error ? "failure" : "", label);
  button.addEventListener("click", () => showStep(number));
  return button;
}

function showStep(wanted) {
  const { steps, expected } = state.episode;
  state.step = Math.max(0, Math.min(wanted, steps.length - 1));
  history.replaceState(null, "", `#${state.row.number}/${state.step + 1}${state.member ? `/${state.member}` : ""}`);
  const step = steps[state.step];
  if (!step) return;
  const seen = step.observation;
  markCurrent(byId("steps"), state.step);
  byId("steps").scrollTop = byId("steps").children[state.step].offsetTop - byId("steps").offsetTop - 36;
  const current = byId("tries").rows[state.step + 1].cells[state.member + 1].firstChild;
  for (const button of byId("tries").querySelectorAll("button")) button.ariaCurrent = button === current;
  byId("step-count").textContent = `Step ${state.step + 1} of ${steps.length}`;
  byId("previous").disabled = state.step === 0;
  byId("next").disabled = state.step === steps.length - 1;
  byId("place").textContent = [seen.url, seen.position && `screen ${seen.position}`]
    .filter(Boolean)
    .join("  ·  ");
  showPage(seen.html, idIn(step.action), (expected ?? []).map(idIn));
  fill("history", seen.history === "None" ? "" : seen.history);
  fill("tabs", seen.tabs);
  fill("action", step.action ?? "No valid action");
  fill("error", step.error);
  fill("reply", step.reply);
  byId("tokens").textContent =
    step.prompt_tokens == null ? "" : `${step.prompt_tokens} tokens in, ${step.completion_tokens} out`;
  byId("screenshot").closest("section").hidden = !step.screenshot;
  byId("points").replaceChildren();
  if (step.screenshot) byId("screenshot").src = `data:image/png;base64,${step.screenshot}`;
  byId("reward").textContent = step.reward ? `reward ${Number(step.reward.toPrecision(4))}` : "";
  fill("reasoning", step.reasoning);
  fill("extras", Object.keys(step.extras).length > 0 && JSON.stringify(step.extras, null, 2));
  showMessages(steps, state.step);
  showEnd(state.step === steps.length - 1 ? state.episode : {});
}

/** A ring at each action's point, and an arrow for a drag or a scroll. A batch is numbered. */
function markPoints() {
  const { naturalWidth: width, naturalHeight: height } = byId("screenshot");
  const calls = state.episode.steps[state.step]?.action?.split("\n") ?? [];
  byId("screen").style.setProperty("--ratio", width / height);
  byId("points").replaceChildren();
  calls.forEach((call, number) => {
    const [, name, numbers] = POINTED.exec(call) ?? [];
    if (!name) return;
    const [x, y, ...rest] = numbers.split(",").map(Number);
    const label = `${calls.length > 1 ? `${number + 1} ` : ""}${name.replace(/_(at|to)$/, "").replace("_", " ")}`;
    const marks = [element("div", "point", element("span", x > width * 0.8 ? "before" : "", label))];
    if (rest.length) {
      const [dx, dy] = name === "drag_to" ? [rest[0] - x, rest[1] - y] : rest;
      // A scroll may be longer than the screen, so its arrow only gives the direction.
      const length = name === "drag_to" ? Math.hypot(dx, dy) : Math.min(width, height) / 6;
      marks.unshift(element("div", "arrow"));
      Object.assign(marks[0].style, { width: `${(100 * length) / width}%`, rotate: `${Math.atan2(dy, dx)}rad` });
    }
    for (const { style } of marks) Object.assign(style, { left: `${(100 * x) / width}%`, top: `${(100 * y) / height}%` });
    byId("points").append(...marks);
  });
}

function showEnd({ final_observation: seen, final_screenshot: picture }) {
  fill("final", seen?.html);
  byId("final-screenshot").hidden = !picture;
  if (picture) byId("final-screenshot").src = `data:image/png;base64,${picture}`;
}

function showMessages(steps, number) {
  const { messages = [], tools } = steps[number];
  const sent = messages.map((_, index) => {
    const from = steps.slice(0, number + 1).findLast((step) => step.messages?.[index] !== "as before");
    const { role, content, ...rest } = from.messages[index];
    const others = Object.keys(rest).length ? `\n${JSON.stringify(rest, null, 2)}` : "";
    return [String(role), textOf(content, from.observation) + others];
  });
  if (tools.length) sent.unshift(["tools", tools.join(", ")]);
  byId("messages").replaceChildren(
    ...sent.map(([role, text]) => {
      const details = element("details", "", element("summary", "", role), element("pre", "", text));
      details.open = role !== "system";
      return details;
    }),
  );
  byId("messages").closest("section").hidden = sent.length === 0;
}

/** A stored message points at the observation's fields, where it quotes them. */
function textOf(content, seen) {
  if (typeof content === "string") return content;
  if (Array.isArray(content)) return content.map((part) => textOf(part, seen)).join("\n");
  if (Array.isArray(content?.pieces)) return content.pieces.map((piece) => textOf(piece, seen)).join("");
  if (content?.observation) return seen[content.observation];
  if (content?.type === "image") return "[the screenshot]";
  return content?.text === undefined ? `[${content?.type ?? "no text"}]` : textOf(content.text, seen);
}

function idIn(action) {
  return /^(?:(?:double_|right_)?click|hover|select|type_string|drag|scroll_element|upload)\('([A-Z]+)'/.exec(action ?? "")?.[1];
}

function showPage(html, target, wanted) {
  const box = byId("html");
  box.replaceChildren();
  if (html === undefined) box.append("This run keeps no observations.");
  else if (byId("raw").checked) box.append(html);
  else for (const line of layOut(html, target, wanted)) box.append(line);
  const focus = box.querySelector(".target, .wanted");
  box.scrollTop = focus ? focus.offsetTop - box.clientHeight / 2 : 0;
}

/** One indented line for each element. Only white space is added or taken away. */
function layOut(html, target, wanted) {
  const lines = [];
  let depth = 0;
  let line = null;
  const startLine = () => {
    line = element("div", "");
    line.style.setProperty("--depth", Math.min(depth, MAX_INDENT));
    lines.push(line);
  };
  let onlyBrackets = false;
  let closed = false;
  html.split(BRACKET).forEach((part, position) => {
    if (position % 2 === 0) {
      if (!part.trim() && (!line || closed || onlyBrackets)) return;
      if (!line || closed) startLine();
      line.append(part);
      onlyBrackets = closed = false;
    } else if (part === ">") {
      if (!line) startLine();
      line.append(element("span", "syntax", closed ? " >" : ">"));
      depth = Math.max(0, depth - 1);
      onlyBrackets = false;
      closed = true;
    } else {
      // Bare wrappers share the line of their first child.
      if (!onlyBrackets) startLine();
      const [, before, id, after] = /^([^[]*)(?:\[(\w+)\])?(.*)$/.exec(part);
      line.append(element("span", "syntax", part === "<" ? "< " : before));
      if (id) {
        line.append(element("span", "id", `[${id}]`), element("span", "syntax", after));
        line.classList.toggle("target", id === target);
        line.classList.toggle("wanted", wanted.includes(id));
      }
      depth += 1;
      onlyBrackets = part === "<";
      closed = false;
    }
  });
  return lines;
}

function moveEpisode(offset) {
  const row = state.matches[state.matches.indexOf(state.row) + offset];
  if (row) showEpisode(row, 0);
}

const KEYS = new Map([
  ["ArrowLeft", () => showStep(state.step - 1)],
  ["ArrowRight", () => showStep(state.step + 1)],
  ["k", () => moveEpisode(-1)],
  ["j", () => moveEpisode(1)],
]);

function onKey(event) {
  const typing = event.target.matches("select, input[type=search]");
  const command = KEYS.get(event.key.length === 1 ? event.key.toLowerCase() : event.key);
  if (!command || !state.row || typing || event.ctrlKey || event.metaKey || event.altKey) return;
  event.preventDefault();
  command();
}

/** Opens the episode and step that the address names, so that a link can point at one. */
function followAddress() {
  const [number, step, member] = location.hash.slice(1).split("/");
  state.row = rows.find((row) => String(row.number) === number);
  state.step = (parseInt(step, 10) || 1) - 1;
  state.member = parseInt(member, 10) || 0;
  const linked = state.row;
  for (const id of FILTERS) byId(id).value = "";
  applyFilters();
  if (!linked && byId("overview")) showOverview();
}

for (const task of new Set(rows.map((row) => row.task))) byId("task").append(new Option(task, task));
for (const round of [...new Set(rows.map((row) => row.round))].filter(Boolean).sort(inOrder)) {
  byId("round").append(new Option(`Round ${round}`, round));
}
for (const id of FILTERS) byId(id).addEventListener("input", applyFilters);
byId("show-overview")?.addEventListener("click", showOverview);
byId("overview")?.addEventListener("click", followOverview);
byId("more").addEventListener("click", () => listUpTo(state.listed + ROWS_AT_ONCE));
byId("previous").addEventListener("click", KEYS.get("ArrowLeft"));
byId("next").addEventListener("click", KEYS.get("ArrowRight"));
byId("screenshot").addEventListener("load", markPoints);
byId("raw").addEventListener("change", () => showStep(state.step));
document.addEventListener("keydown", onKey);
window.addEventListener("hashchange", followAddress);
followAddress();
