// A small line chart. Its text is HTML, so that it stays legible at any width.

import { el, svg } from "../dom.js";

const MOST_DOTS = 40;

/** `points` are [x, y] from (0, 0) up to `top`; `formatY` words a y value. */
export function drawLine(container, points, { top, xName, formatY, summary }) {
  const right = Math.max(1, ...points.map(([x]) => x));
  const placed = points.map(([x, y]) => [(100 * x) / right, 100 - (100 * y) / top]);
  const dot = ([x, y], index) =>
    svg("circle", { cx: `${x}%`, cy: `${y}%`, r: 3.5 },
      svg("title", {}, `${formatY(points[index][1])} after ${points[index][0]} ${xName}`));
  const floor = placed.length ? [[placed.at(-1)[0], 100], [placed[0][0], 100]] : [];
  const plot = svg("svg", { class: "plot" },
    svg("svg", { viewBox: "0 0 100 100", preserveAspectRatio: "none" },
      svg("path", { class: "rule", d: "M0 0h100M0 50h100M0 100h100" }),
      svg("polygon", { points: [...placed, ...floor].join(" ") }),
      svg("polyline", { points: placed.join(" ") })),
    ...(points.length <= MOST_DOTS ? placed.map(dot) : []));
  const axis = (kind, texts) =>
    el("div", { class: kind }, ...texts.map((text) => el("span", {}, text)));
  container.replaceChildren(
    el("div", { class: "line-chart", role: "img", "aria-label": summary },
      axis("axis upright", [top, top / 2, 0].map(formatY)),
      plot,
      axis("axis", ["0", xName, right.toLocaleString()])),
  );
}
