// @ts-check
"use strict";

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;
const DAY = 24 * HOUR;
const WEEK = 7 * DAY;

// The chart's geometry, in the units of its viewBox.
const PLOT_LEFT = 56;
const PLOT_RIGHT = 980;
const DATES_Y = 292;
const MIN_COLUMNS = 12; // This keeps the bars of a short period from becoming very wide.
const MAX_COLUMNS = 120;
const MAX_DATES = 8;

/**
 * Draws two plots over one time axis. Stopped calls are few, so they get a scale of their own.
 * @param {Element} svg
 * @param {Cell[]} cells in the order of their time
 * @param {number} span the length of a cell
 * @param {{name: string, label: string}[]} statuses
 * @returns {void}
 */
function drawChart(svg, cells, span, statuses) {
  svg.replaceChildren();
  if (cells.length === 0) return;
  const first = cells[0].start;
  const length = cells[cells.length - 1].start - first;
  while (length / span >= MAX_COLUMNS) span = Math.max(WEEK, 2 * span);
  const columns = Array.from({ length: Math.floor(length / span) + 1 }, () => statuses.map(() => 0));
  for (const cell of cells) addTo(columns[Math.floor((cell.start - first) / span)], cell.totals);
  const places = Math.max(columns.length, MIN_COLUMNS);
  const width = (PLOT_RIGHT - PLOT_LEFT) / places;
  const dateOf = (/** @type {number} */ column) => shortDate(first + column * span, span);

  /** @type {(title: string, top: number, height: number, stack: number[]) => void} */
  function plot(title, top, height, stack) {
    const scale = roundUp(Math.max(...columns.map((calls) => sum(stack.map((status) => calls[status])))));
    draw(svg, "text", { class: "title", x: PLOT_LEFT, y: top - 10 }, title);
    for (const calls of [0, scale / 2, scale]) {
      const y = top + height - (height * calls) / scale;
      draw(svg, "path", { d: `M${PLOT_LEFT} ${y}H${PLOT_RIGHT}` });
      draw(svg, "text", { x: PLOT_LEFT - 8, y: y + 4, "text-anchor": "end" }, formatted(calls));
    }
    columns.forEach((calls, column) => {
      let y = top + height;
      for (const status of stack.filter((each) => calls[each] > 0)) {
        const barHeight = Math.max(1, (height * calls[status]) / scale); // A single call must stay visible.
        y -= barHeight;
        const x = PLOT_LEFT + (column + 0.12) * width;
        const bar = draw(svg, "rect", { class: statuses[status].name, x, y, width: 0.76 * width, height: barHeight });
        draw(bar, "title", {}, `${dateOf(column)}, ${statuses[status].label}: ${formatted(calls[status])}`);
      }
    });
  }
  const all = [...statuses.keys()];
  plot(`Objections per ${spanName(span)}`, 26, 150, all.slice(0, OBJECTIONS));
  plot("Calls with no objection", 216, 56, all.slice(OBJECTIONS));
  for (let column = 0; column < columns.length; column += Math.ceil(places / MAX_DATES)) {
    const x = PLOT_LEFT + (column + 0.5) * width;
    draw(svg, "text", { x, y: DATES_Y, "text-anchor": "middle" }, dateOf(column));
  }
}

/** @type {(parent: Element, name: string, attributes: Record<string, string | number>, text?: string) => Element} */
function draw(parent, name, attributes, text = "") {
  const element = document.createElementNS(parent.namespaceURI, name);
  for (const [key, value] of Object.entries(attributes)) element.setAttribute(key, String(value));
  element.textContent = text;
  return parent.appendChild(element);
}

/**
 * Returns a round number, not below n, whose half is whole.
 * @type {(n: number) => number}
 */
function roundUp(n) {
  for (let power = 1; ; power *= 10) {
    const round = [2, 4, 6, 8, 10, 12, 16].find((each) => each * power >= n);
    if (round) return round * power;
  }
}

/** @type {(span: number) => string} */
function spanName(span) {
  /** @type {[number, string][]} */
  const units = [[WEEK, "week"], [DAY, "day"], [HOUR, "hour"]];
  const [length, unit] = units.find(([each]) => span >= each) ?? [MINUTE, "minute"];
  return span === length ? unit : counted(span / length, unit);
}

/** @type {(time: number, span: number) => string} */
function shortDate(time, span) {
  /** @type {Intl.DateTimeFormatOptions} */
  const options = { timeZone: "UTC" };
  if (span >= HOUR) Object.assign(options, { day: "numeric", month: "short" });
  if (span >= WEEK) options.year = "numeric";
  if (span < DAY) Object.assign(options, { hour: "2-digit", minute: "2-digit" });
  return new Date(time).toLocaleString("en-GB", options);
}
