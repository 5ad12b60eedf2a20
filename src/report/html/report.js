// Values on hover, and picking out a line by its legend. The page reads fully without this script.
"use strict";

function element(tag, className, ...children) {
  const made = document.createElement(tag);
  made.className = className;
  made.append(...children); // Strings become text, never markup.
  return made;
}

// The curves of the scale that is showing, one for each entry of the legend.
function shownCurves(chart) {
  const view = chart.querySelector("input:checked") ? "g.log" : "g.linear";
  return chart.querySelectorAll(`${view} .curve`);
}

// The format is that of add_readings() in svg.c. `left` and `top` run from 0 to 1.
function dotsOf(entry, path) {
  const box = path.ownerSVGElement.viewBox.baseVal.width;
  const points = path.getAttribute("d").match(/\d+ \d+/g) || [];
  let drawn = 0;
  return entry.dataset.dots.split(" ").filter(Boolean).map((reading) => {
    const [left, x, value, count, nonFinite, low, high, extreme] = reading.split(",");
    const top = value ? points[drawn++].split(" ")[1] / box : null;
    return { left: left / box, top, x, value, count, nonFinite, low, high, extreme };
  });
}

function linesOf(chart) {
  const paths = [...shownCurves(chart)].map((curve) => curve.querySelector(".line"));
  return [...chart.querySelectorAll("[data-dots]")]
    .map((entry, i) => ({ label: entry.dataset.label, colour: entry.className, dots: dotsOf(entry, paths[i]) }))
    .filter((line) => line.dots.length > 0);
}

function nearest(dots, left) {
  return dots.reduce((best, dot) => (Math.abs(dot.left - left) < Math.abs(best.left - left) ? dot : best));
}

function detailOf(dot) {
  if (!dot.count) return "";
  const lost = Number(dot.nonFinite) ? `, ${dot.nonFinite} not finite` : "";
  return ` ${dot.extreme ? "extreme" : "mean"} of ${dot.count} points, ${dot.low} to ${dot.high}${lost}`;
}

function placed(className, left, top) {
  const made = element("div", `hover ${className}`);
  made.style.left = `${100 * left}%`;
  if (top !== undefined) made.style.top = `${100 * top}%`;
  return made;
}

function clearHover(plot) {
  plot.querySelectorAll(".hover").forEach((part) => part.remove());
}

// Beside the cursor, on the side with more room, and never off the screen.
function placeTooltip(plot, tooltip, left) {
  const frame = plot.getBoundingClientRect();
  const wanted = left * frame.width + (left > 0.5 ? -12 - tooltip.offsetWidth : 12);
  const most = document.documentElement.clientWidth - frame.left - tooltip.offsetWidth;
  tooltip.style.left = `${Math.max(-frame.left, Math.min(wanted, most))}px`;
}

// Returns the dot that the cursor snapped to.
function showHover(chart, plot, lines, left) {
  const anchor = nearest(lines.map((line) => nearest(line.dots, left)), left);
  const axis = chart.dataset.axis;
  const tooltip = element("div", "hover tooltip", element("b", "", `${axis} ${anchor.x}`));
  tooltip.setAttribute("role", "status");
  clearHover(plot);
  plot.append(placed("cursor", anchor.left));
  for (const line of lines) {
    const dot = nearest(line.dots, anchor.left);
    const isHere = dot.count ? Math.abs(dot.left - anchor.left) < 0.003 : dot.x === anchor.x;
    const elsewhere = isHere ? "" : ` at ${axis} ${dot.x}`;
    tooltip.append(element("div", `key ${line.colour}`, `${line.label}: `,
      element("b", "", dot.value || "not finite"), element("small", "", elsewhere + detailOf(dot))));
    if (dot.value) plot.append(placed(`spot ${line.colour}`, dot.left, dot.top));
  }
  plot.append(tooltip);
  placeTooltip(plot, tooltip, anchor.left);
  return anchor;
}

function followPointerAndKeys(chart) {
  const plot = chart.querySelector(".plot");
  let lines = null;
  let at = -1;
  const read = () => (lines = lines || linesOf(chart));
  const show = (left) => {
    if (read().length > 0) at = showHover(chart, plot, lines, left).left;
  };
  const point = (event) => {
    const frame = plot.getBoundingClientRect();
    show((event.clientX - frame.left) / frame.width);
  };
  chart.addEventListener("change", () => (lines = null));
  plot.addEventListener("pointermove", point);
  plot.addEventListener("pointerdown", point);
  plot.addEventListener("pointerleave", (event) => event.pointerType === "touch" || clearHover(plot));
  plot.addEventListener("blur", () => clearHover(plot));
  plot.addEventListener("keydown", (event) => {
    const direction = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!direction) return;
    const ahead = read().flatMap((line) => line.dots).filter((dot) => (dot.left - at) * direction > 0);
    if (ahead.length > 0) show(nearest(ahead, at).left);
    event.preventDefault();
  });
}

function pickOutByLegend(chart) {
  chart.querySelectorAll("[data-dots]").forEach((entry, picked) => {
    const fadeOthers = (on) =>
      shownCurves(chart).forEach((curve, i) => curve.classList.toggle("faded", on && i !== picked));
    entry.addEventListener("pointerenter", () => fadeOthers(true));
    entry.addEventListener("pointerleave", () => fadeOthers(false));
  });
}

for (const chart of document.querySelectorAll(".chart")) {
  followPointerAndKeys(chart);
  pickOutByLegend(chart);
}
