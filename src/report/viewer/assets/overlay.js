// What is drawn on a screenshot for the actions of a turn. Places are shares of the observed area, across and down
// apart, so they hold however the picture was scaled. Rings, arrows and labels keep their size on the screen.

/** A path's arrowhead ignores points nearer to the end than this share of the width, which the ring covers. */
const LAST_STRETCH = 0.02;

/**
 * @param {SeenPage} page
 * @param {boolean} isNumbered
 */
function overlay({ area, marks }, isNumbered) {
  const groups = marks.map((mark) => {
    const label = el("span", "caption", isNumbered && `${mark.number}. `, !mark.ok && "✕ ", mark.label);
    return el("span", mark.ok ? "drawn" : "drawn failed", shapeOf(mark, area), label);
  });
  const layer = el("span", { class: "overlay", style: `--pixel:calc(100cqw / ${area.width})` }, groups);
  new ResizeObserver(() => placeCaptions(layer)).observe(layer);
  return layer;
}

/**
 * The first of its parts is the one that gets the label.
 * @param {ActionMark} mark
 * @param {Area} area
 */
function shapeOf(mark, area) {
  switch (mark.shape) {
    case "element":
    case "region": {
      const size = `width:${percent(mark.width / area.width)};height:${percent(mark.height / area.height)}`;
      return [partAt(`mark ${mark.shape}`, mark, area, size)];
    }
    case "point":
      return [partAt("mark ring", mark, area)];
    case "arrow":
      return [partAt("mark ring", mark.from, area), partAt("arrow", mark.from, area, `rotate:${mark.angle}rad`)];
    case "path":
      return pathParts(mark.points, area);
  }
}

/**
 * @param {string} kind
 * @param {Point} point
 * @param {Area} area
 */
function partAt(kind, { x, y }, area, style = "") {
  return el("span", { class: kind, style: `left:${percent(x / area.width)};top:${percent(y / area.height)};${style}` });
}

/**
 * @param {Point[]} points
 * @param {Area} area
 */
function pathParts(points, area) {
  const [start, end] = [points[0], points[points.length - 1]];
  const isBeyond = (/** @type {number} */ pixels) => (/** @type {Point} */ point) =>
    Math.hypot(end.x - point.x, end.y - point.y) > pixels;
  const before = points.findLast(isBeyond(LAST_STRETCH * area.width)) ?? points.find(isBeyond(0));
  if (!before) return [partAt("mark ring", start, area)];

  // The line stays out of the rings, which hold what was dragged and where to.
  const holes = [start, end].map(({ x, y }) => {
    return `radial-gradient(circle at ${percent(x / area.width)} ${percent(y / area.height)}, #0000 var(--reach), #000 0)`;
  });
  const trail = svgEl(
    "svg",
    { class: "trail", viewBox: `0 0 ${area.width} ${area.height}`, preserveAspectRatio: "none", style: `mask-image:${holes}` },
    svgEl("polyline", { points: points.map(({ x, y }) => `${x},${y}`).join(" ") }),
  );
  const head = partAt("arrowhead", end, area, `rotate:${Math.atan2(end.y - before.y, end.x - before.x)}rad`);
  return [partAt("mark ring", start, area), trail, partAt("mark ring", end, area), head];
}
