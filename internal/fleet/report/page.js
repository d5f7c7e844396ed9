// This adds up the counts that the page carries, for the period and the machine that the reader picks.
// It decides nothing about a call: what counts, and for which rule, is settled before the page is written.

/**
 * The calls of one machine in one span of time. Machines, rules and setups go by their place in the page.
 * @typedef {object} Cell
 * @property {number} start in milliseconds
 * @property {number} machine
 * @property {number[]} totals by status, in the order of the tiles
 * @property {number[][]} rules each a rule, and the calls that it decided, only observed and also matched
 * @property {number[][]} setups each a setup of the machine, its calls and the time of the last
 */

const OBJECTIONS = 4; // the statuses that are one come first
const FAILED = 2;
const MAX_BUSIEST = 15;
const MAX_SETUPS = 4;

/** @type {(selector: string, parent?: ParentNode) => HTMLElement[]} */
const all = (selector, parent = document) => /** @type {HTMLElement[]} */ ([...parent.querySelectorAll(selector)]);
/** @type {(selector: string, parent?: ParentNode) => HTMLElement} */
const one = (selector, parent = document) => all(selector, parent)[0];
/** @type {(id: string) => HTMLInputElement} */
const field = (id) => /** @type {HTMLInputElement} */ (document.getElementById(id));

/** @type {(n: number) => string} */
const formatted = (n) => n.toLocaleString("en");
/** @type {(n: number, noun: string) => string} */
const counted = (n, noun) => `${formatted(n)} ${noun}${n === 1 ? "" : "s"}`;
/** @type {(numbers: number[]) => number} */
const sum = (numbers) => numbers.reduce((a, b) => a + b, 0);
/** @type {(totals: number[], more: number[]) => void} */
const addTo = (totals, more) => more.forEach((n, i) => (totals[i] += n));
/** @type {(time: number) => string} */
const dayOf = (time) => new Date(time).toISOString().slice(0, 10);
/** @type {(cells: HTMLElement[], numbers: number[]) => void} */
const fill = (cells, numbers) => cells.forEach((cell, i) => (cell.textContent = formatted(numbers[i])));

const statuses = all(".tiles div").map((tile) => ({ name: tile.className, label: one("dt", tile).textContent ?? "" }));
const ruleRows = all("#busiest tbody tr");
const machineRows = all("#machines tbody tr").map((row) => ({ row, setups: all("li", row) }));
const calls = all("#stopped tbody tr").map((row) => ({ row, text: (row.textContent ?? "").toLowerCase() }));

/** @type {(cells: Cell[]) => number[]} */
function totalsOf(cells) {
  const totals = statuses.map(() => 0);
  for (const cell of cells) addTo(totals, cell.totals);
  return totals;
}

/** @type {(id: string, n: number, noun: string) => void} */
function showAttention(id, n, noun) {
  one(`#${id}`).hidden = n === 0;
  one(`#${id} a`).textContent = counted(n, noun);
}

/** @type {(cells: Cell[]) => void} */
function showRules(cells) {
  const rules = ruleRows.map((row) => ({ row, counts: [0, 0, 0] }));
  for (const [rule, ...counts] of cells.flatMap((cell) => cell.rules)) addTo(rules[rule].counts, counts);
  for (const { row } of rules) row.hidden = true;
  const used = rules.filter(({ counts }) => sum(counts) > 0).sort((a, b) => b.counts[0] - a.counts[0]);
  for (const { row, counts } of used.slice(0, MAX_BUSIEST)) {
    row.hidden = false;
    fill(all(".n", row), counts);
    one("rect", row).setAttribute("width", String((100 * counts[0]) / Math.max(1, used[0].counts[0])));
    row.parentElement?.append(row);
  }
  one("#unlisted").hidden = used.length <= MAX_BUSIEST;
  one("#unlisted span").textContent = formatted(used.length - MAX_BUSIEST);

  const names = new Set(used.map(({ row }) => row.dataset.rule));
  const unused = all("#unused tbody tr");
  for (const row of unused) row.hidden = names.has(row.dataset.rule);
  one("#unused h3 span").textContent = formatted(unused.filter((row) => !row.hidden).length);
}

/**
 * Lists what one machine has run with, the latest first, and returns that one.
 * @type {(items: HTMLElement[], cells: Cell[]) => HTMLElement | undefined}
 */
function showSetups(items, cells) {
  const setups = items.map((item) => ({ item, calls: 0, last: -Infinity }));
  for (const [setup, calls, last] of cells.flatMap((cell) => cell.setups)) {
    setups[setup].calls += calls;
    setups[setup].last = Math.max(setups[setup].last, last);
  }
  for (const item of items) item.hidden = true;
  const used = setups.filter(({ calls }) => calls > 0).sort((a, b) => b.last - a.last);
  used.forEach(({ item, calls, last }, place) => {
    const until = new Date(last).toISOString().slice(0, 16).replace("T", " ");
    const isLastShown = place === MAX_SETUPS - 1 && used.length > MAX_SETUPS;
    const others = isLastShown ? `, and ${formatted(used.length - MAX_SETUPS)} more before` : "";
    one("small", item).textContent = `${counted(calls, "call")} until ${until}${others}`;
    item.hidden = place >= MAX_SETUPS;
    item.classList.toggle("earlier", place > 0);
    item.parentElement?.append(item);
  });
  return used[0]?.item;
}

/**
 * Returns how many machines have made a call.
 * @type {(cells: Cell[]) => number}
 */
function showMachines(cells) {
  const cellsOf = machineRows.map(() => /** @type {Cell[]} */ ([]));
  for (const cell of cells) cellsOf[cell.machine].push(cell);
  const latest = machineRows.map(({ row, setups }, machine) => {
    const totals = totalsOf(cellsOf[machine]);
    row.hidden = sum(totals) === 0;
    fill(all(".n", row), [sum(totals), ...totals]);
    return showSetups(setups, cellsOf[machine]);
  });
  showAttention("observing", latest.filter((item) => item?.querySelector(".observed")).length, "machine");
  showAttention("behind", latest.filter((item) => item?.querySelector(".ask")).length, "machine");
  return machineRows.filter(({ row }) => !row.hidden).length;
}

/** @type {(isPicked: (day: string, machine: number) => boolean, objections: number) => void} */
function showStopped(isPicked, objections) {
  if (calls.length === 0) return;
  const words = field("search").value.toLowerCase().split(/\s+/);
  const status = field("outcome").value;
  for (const { row, text } of calls) {
    const hasStatus = !status || row.dataset.outcome === status;
    const hasWords = words.every((word) => text.includes(word));
    row.hidden = !(hasStatus && hasWords && isPicked(row.dataset.day ?? "", Number(row.dataset.machine)));
  }
  const shown = calls.filter(({ row }) => !row.hidden).length;
  one("#shown").textContent = `${formatted(shown)} of ${formatted(objections)} shown`;
}

/** @type {(filters: HTMLElement) => void} */
function enable(filters) {
  /** @type {[number, number, number[], number[][], number[][]][]} */
  const lists = JSON.parse(filters.dataset.counts ?? "");
  const cells = lists.map(([start, machine, totals, rules, setups]) => ({ start, machine, totals, rules, setups }));
  const from = field("from");
  const to = field("to");

  /** @returns {void} */
  function show() {
    const first = from.value || from.min;
    const last = to.value || to.max;
    const picked = field("machine").value;
    /** @type {(day: string, machine: number) => boolean} */
    const isPicked = (day, machine) => first <= day && day <= last && (picked === "" || Number(picked) === machine);
    const chosen = cells.filter((cell) => isPicked(dayOf(cell.start), cell.machine));
    const totals = totalsOf(chosen);
    fill(all(".tiles b"), totals);
    showAttention("failed", totals[FAILED], "call");
    drawChart(one("figure svg"), chosen, Number(filters.dataset.span), statuses);
    showRules(chosen);
    const machines = counted(showMachines(chosen), "machine");
    showStopped(isPicked, sum(totals.slice(0, OBJECTIONS)));
    const where = picked === "" ? machines : one("#machine option:checked").textContent;
    one("#scope").textContent = `${counted(sum(totals), "tool call")} on ${where}, from ${first} to ${last} UTC.`;
  }

  field("period").addEventListener("change", () => {
    const days = Number(field("period").value);
    if (Number.isNaN(days)) return;
    const start = days > 0 ? dayOf(Date.parse(to.max) - (days - 1) * DAY) : from.min;
    from.value = start < from.min ? from.min : start;
    to.value = to.max;
    show();
  });
  for (const date of [from, to]) date.addEventListener("input", () => (field("period").value = "other"));
  document.addEventListener("input", show);
  // After Back, a browser fills the fields in again once the page has loaded, and sends no event for it.
  window.addEventListener("pageshow", () => setTimeout(show));
  for (const controls of all(".controls")) controls.hidden = false;
  show();
}

all("#filters").forEach(enable);
