// Draws a chart from data on a canvas, so that its values are in the picture and nowhere in the page's text:
//
//   drawChart(canvas, { type: "bar", title: "Sales", labels: ["May", "June"], series: { Shop: [4, 7] }, unit: "%" });
//
// The canvas fills its parent's width and is 320 px high, unless CSS says otherwise. Text takes its colour and
// font. The data stays on the canvas for a solution's `read_chart` step, which no agent has.

const drawChart = (() => {
  /**
   * @typedef {object} Chart
   * @property {"bar" | "line" | "pie"} type
   * @property {string} title
   * @property {(string | number)[]} labels
   * @property {Record<string, number[]>} series For each name, one number for each label.
   * @property {string} [unit]
   * @property {boolean} [printValues]
   */
  /** @typedef {CanvasRenderingContext2D} Pen */
  /** @typedef {{left: number, top: number, right: number, bottom: number}} Area */
  /** @typedef {Area & {x: (position: number) => number, y: (value: number) => number, slot: number}} Plot */

  // These differ in lightness as well as in hue, and show on dark pages and on light ones.
  const COLOURS = ["#3b82d6", "#f29d27", "#1fa276", "#d6403a", "#a98be8", "#8a5a3c", "#f08fc0", "#7b8494", "#cfcf3a", "#6fd6e8"];
  const KEYS = ["type", "title", "labels", "series", "unit", "printValues"];
  const MOST_LABELS = { bar: 40, line: 400, pie: COLOURS.length };
  const MOST_PRINTED_VALUES = 48;
  /** The share of the axis, or of the pie, by which the eye may be off. */
  const MISREADING = 0.015;
  const [FONT_SIZE, LINE, GAP, SWATCH] = [13, 16, 8, 12];

  /** @type {WeakMap<Element, Chart>} */
  const drawn = new WeakMap();
  // A canvas that was hidden has no size until it is shown.
  const resizes = new ResizeObserver((entries) => entries.forEach(({ target }) => paint(/** @type {HTMLCanvasElement} */ (target))));
  // `:where` lets any rule of the site win.
  const defaultSize = new CSSStyleSheet();
  defaultSize.replaceSync(":where(canvas[data-chart]) { display: block; width: 100%; height: 320px; aspect-ratio: 2; }");
  document.adoptedStyleSheets.push(defaultSize);

  /**
   * @param {unknown} condition
   * @param {string} remedy
   */
  function demand(condition, remedy) {
    if (!condition) throw new TypeError(`drawChart: ${remedy}`);
  }

  /** @param {Chart} chart */
  function checkChart(chart) {
    demand(chart && typeof chart === "object", "the second argument must be {type, title, labels, series}");
    const { type, title, labels, series, unit = "", printValues = false } = chart;
    const unknown = Object.keys(chart).find((key) => !KEYS.includes(key));
    demand(!unknown, `there is no option "${unknown}". The options are ${KEYS.join(", ")}`);
    demand(Object.hasOwn(MOST_LABELS, type), `type must be "bar", "line" or "pie", not ${JSON.stringify(type)}`);
    demand(typeof title === "string" && title.trim(), "title must be a text, by which read_chart finds the chart");
    demand(typeof unit === "string", 'unit must be a text, such as "%" or "$"');
    demand(typeof printValues === "boolean", "printValues must be true or false");
    const isLabel = (/** @type {unknown} */ label) => typeof label === "string" || Number.isFinite(label);
    demand(Array.isArray(labels) && labels.length && labels.every(isLabel), 'labels must be a list of texts, such as ["May", "June"]');
    demand(new Set(labels.map(String)).size === labels.length, "labels must all differ");
    demand(labels.length <= MOST_LABELS[type], `a ${type} chart has room for ${MOST_LABELS[type]} labels, not ${labels.length}`);

    const lists = series && typeof series === "object" && !Array.isArray(series) ? Object.entries(series) : [];
    demand(lists.length, "series must map each name to its numbers, as in {Sales: [4, 7]}");
    demand(lists.length <= COLOURS.length, `a chart has colours for ${COLOURS.length} series, not ${lists.length}`);
    for (const [name, values] of lists) {
      demand(Array.isArray(values) && values.length === labels.length, `series "${name}" must be a list of ${labels.length} numbers, one for each label`);
      const wrong = values.findIndex((value) => !Number.isFinite(value));
      demand(wrong < 0, `series "${name}" has the ${typeof values[wrong]} ${values[wrong]} for "${labels[wrong]}", where a finite number must be`);
    }
    const fits = !printValues || lists.length * labels.length <= MOST_PRINTED_VALUES;
    demand(fits, `printValues has room for ${MOST_PRINTED_VALUES} values. Leave it out, or draw fewer`);
    if (type !== "pie") return;
    demand(lists.length === 1, "a pie has one series. Draw several as bars");
    demand(Math.min(...lists[0][1]) >= 0 && sum(lists[0][1]) > 0, "a pie needs values of 0 or more, and not all 0. Draw others as bars");
  }

  /** @param {number[]} values */
  const sum = (values) => values.reduce((total, value) => total + value, 0);

  /** @param {number} value */
  const withoutFloatDust = (value) => Number(value.toPrecision(12));

  /**
   * @param {number} value
   * @param {Chart} chart
   */
  function written(value, { unit = "" }) {
    const [sign, digits] = [value < 0 ? "−" : "", Math.abs(value).toLocaleString("en-US", { maximumSignificantDigits: 12 })];
    if (/^\p{Sc}$/u.test(unit)) return sign + unit + digits;
    return sign + digits + (/^\p{L}/u.test(unit) ? " " : "") + unit;
  }

  /**
   * @param {Chart} chart
   * @returns {number[]} Round values that span the data. Bars start at 0, since their lengths are compared.
   */
  function ticksOf({ type, series }) {
    if (type === "pie") return [];
    const values = Object.values(series).flat();
    if (type === "bar" || new Set(values.map(withoutFloatDust)).size === 1) values.push(0);
    const [least, most] = [Math.min(...values), Math.max(...values)];
    const roughStep = (most - least || 1) / 8;
    const power = 10 ** Math.floor(Math.log10(roughStep));
    const step = power * ([1, 2, 5].find((factor) => factor * power >= roughStep) ?? 10);
    const first = Math.floor(withoutFloatDust(least / step));
    const last = Math.max(first + 1, Math.ceil(withoutFloatDust(most / step)));
    return Array.from({ length: last - first + 1 }, (_, index) => withoutFloatDust((first + index) * step));
  }

  /**
   * @param {Pen} pen
   * @param {string[]} texts
   */
  const widest = (pen, texts) => Math.max(...texts.map((text) => pen.measureText(text).width));

  /**
   * @param {Pen} pen
   * @param {string} text
   * @param {number} x
   * @param {number} y
   * @param {{align?: CanvasTextAlign, turn?: number, room?: number}} [how] Text wider than `room` is narrowed, never cut.
   */
  function write(pen, text, x, y, { align = "center", turn = 0, room } = {}) {
    pen.save();
    pen.translate(x, y);
    pen.rotate(turn);
    pen.textAlign = align;
    pen.fillText(text, 0, 0, room);
    pen.restore();
  }

  /**
   * @param {Pen} pen
   * @param {number} index
   * @param {() => void} draw
   */
  function inColour(pen, index, draw) {
    pen.save();
    pen.fillStyle = pen.strokeStyle = COLOURS[index];
    pen.beginPath();
    draw();
    pen.restore();
  }

  /**
   * @param {Pen} pen
   * @param {string} name
   * @param {number} index
   * @param {{x: number, y: number, right: number}} place
   */
  function paintKey(pen, name, index, { x, y, right }) {
    inColour(pen, index, () => pen.fillRect(x, y - SWATCH / 2, SWATCH, SWATCH));
    const start = x + SWATCH + GAP;
    write(pen, name, start, y, { align: "left", room: right - start });
  }

  /**
   * @param {Pen} pen
   * @param {string[]} names
   * @param {Area} area
   * @returns {Area} What is left below it.
   */
  function paintLegend(pen, names, area) {
    let [x, y] = [area.left, area.top + LINE / 2];
    names.forEach((name, index) => {
      const width = SWATCH + GAP + widest(pen, [name]);
      if (x > area.left && x + width > area.right) [x, y] = [area.left, y + LINE + 2];
      paintKey(pen, name, index, { x, y, right: area.right });
      x += width + 2 * GAP;
    });
    return { ...area, top: y + LINE };
  }

  /**
   * @param {Pen} pen
   * @param {string} text
   * @param {number} room
   */
  function wrap(pen, text, room) {
    /** @type {string[]} */
    const lines = [];
    for (const word of text.split(" ")) {
      const longer = `${lines.at(-1)} ${word}`;
      if (lines.length && widest(pen, [longer]) <= room) lines[lines.length - 1] = longer;
      else lines.push(word);
    }
    return lines;
  }

  /**
   * Labels lie level if they fit on three lines, and else stand upright. Only where even that is too tight are
   * some left out.
   * @param {Pen} pen
   * @param {string[]} labels
   * @param {number} slot The width that each has.
   * @param {number} mostHeight
   * @returns {{height: number, paint: (plot: Plot) => void}}
   */
  function layOutLabels(pen, labels, slot, mostHeight) {
    const wrapped = labels.map((label) => wrap(pen, label, slot - GAP));
    const lines = Math.max(...wrapped.map(({ length }) => length));
    const isLevel = lines <= 3 && widest(pen, wrapped.flat()) <= slot - GAP;
    const height = isLevel ? lines * LINE : Math.min(widest(pen, labels), mostHeight);
    const stride = isLevel ? 1 : Math.ceil(LINE / slot);
    /** @param {Plot} plot */
    const paint = ({ x, bottom }) => {
      for (let position = 0; position < labels.length; position += stride) {
        if (isLevel) wrapped[position].forEach((line, row) => write(pen, line, x(position), bottom + GAP + (row + 0.5) * LINE));
        else write(pen, labels[position], x(position), bottom + GAP, { align: "right", turn: -Math.PI / 2, room: height });
      }
    };
    return { height: height + GAP, paint };
  }

  /**
   * @param {Pen} pen
   * @param {Chart} chart
   * @param {Area} area
   * @returns {Plot}
   */
  function paintAxes(pen, chart, area) {
    const ticks = ticksOf(chart);
    const [least, most] = [ticks[0], ticks[ticks.length - 1]];
    const left = area.left + widest(pen, ticks.map((tick) => written(tick, chart))) + GAP;
    const slot = Math.max(1, area.right - left) / chart.labels.length;
    const labels = layOutLabels(pen, chart.labels.map(String), slot, (area.bottom - area.top) * 0.4);
    const valueRoom = chart.printValues ? valueHeight(pen, chart, slot) + GAP / 2 : 0;
    const [top, bottom] = [area.top + GAP + valueRoom, area.bottom - labels.height];
    const floor = bottom - (least < 0 && chart.type === "bar" ? valueRoom : 0);
    /** @type {Plot} */
    const plot = {
      left, top, right: area.right, bottom, slot,
      x: (position) => left + (position + 0.5) * slot,
      y: (value) => floor - ((value - least) / (most - least)) * (floor - top),
    };
    const stride = Math.ceil(FONT_SIZE / Math.max(1, (floor - top) / (ticks.length - 1)));
    ticks.forEach((tick, index) => {
      pen.globalAlpha = tick === 0 ? 0.7 : 0.2;
      pen.fillRect(left, Math.round(plot.y(tick) - 0.5), area.right - left, 1);
      pen.globalAlpha = 1;
      if (index % stride === 0) write(pen, written(tick, chart), left - GAP, plot.y(tick), { align: "right" });
    });
    labels.paint(plot);
    return plot;
  }

  /**
   * @param {Chart} chart
   * @param {number} slot
   */
  const barWidth = ({ series }, slot) => Math.min(90, (slot * 0.76) / Object.keys(series).length);

  /**
   * @param {Pen} pen
   * @param {Chart} chart
   * @param {number} slot
   * @returns {number} The height of a printed value: more than a line where values must stand upright.
   */
  function valueHeight(pen, chart, slot) {
    const width = widest(pen, Object.values(chart.series).flat().map((value) => written(value, chart)));
    const room = chart.type === "bar" && Object.keys(chart.series).length > 1 ? barWidth(chart, slot) : slot;
    return width + 2 <= room ? LINE : Math.max(LINE + 1, width);
  }

  /**
   * @param {Pen} pen
   * @param {string} text
   * @param {{x: number, y: number, height: number}} box By its middle.
   */
  function writeValue(pen, text, { x, y, height }) {
    const [isUpright, length] = [height > LINE, widest(pen, [text]) + 2];
    const [across, down] = isUpright ? [FONT_SIZE, length] : [length, FONT_SIZE];
    // A line that runs into a value would look like a minus.
    pen.clearRect(x - across / 2, y - down / 2, across, down);
    write(pen, text, x, y, { turn: isUpright ? -Math.PI / 2 : 0 });
  }

  /**
   * @param {Pen} pen
   * @param {Chart} chart
   * @param {Plot} plot
   */
  function paintBars(pen, chart, { x, y, slot }) {
    const lists = Object.values(chart.series);
    const [width, height] = [barWidth(chart, slot), valueHeight(pen, chart, slot)];
    lists.forEach((values, index) => values.forEach((value, position) => {
      const middle = x(position) + (index - (lists.length - 1) / 2) * width;
      inColour(pen, index, () => pen.fillRect(middle - width * 0.47, y(0), width * 0.94, y(value) - y(0)));
      const beyond = (value < 0 ? 1 : -1) * (height / 2 + 3);
      if (chart.printValues) writeValue(pen, written(value, chart), { x: middle, y: y(value) + beyond, height });
    }));
  }

  /**
   * @param {Pen} pen
   * @param {Chart} chart
   * @param {Plot} plot
   */
  function paintLines(pen, chart, plot) {
    const { x, y, slot } = plot;
    Object.values(chart.series).forEach((values, index) => inColour(pen, index, () => {
      pen.lineWidth = 2;
      pen.lineJoin = "round";
      values.forEach((value, position) => pen.lineTo(x(position), y(value)));
      pen.stroke();
      values.forEach((value, position) => {
        pen.beginPath();
        pen.arc(x(position), y(value), Math.min(4, slot / 3), 0, 2 * Math.PI);
        pen.fill();
      });
    }));
    if (chart.printValues) chart.labels.forEach((_, position) => writePointValues(pen, chart, plot, position));
  }

  /**
   * Each value stands above its point, in its line's colour, and moves down where the one before is in the way.
   * @param {Pen} pen
   * @param {Chart} chart
   * @param {Plot} plot
   * @param {number} position
   */
  function writePointValues(pen, chart, { x, y, slot }, position) {
    const height = valueHeight(pen, chart, slot);
    const points = Object.values(chart.series).map((values, index) => ({ value: values[position], index }));
    let middle = -Infinity;
    for (const { value, index } of points.sort((one, other) => other.value - one.value)) {
      const above = y(value) - height / 2 - GAP / 2;
      middle = above >= middle + height ? above : Math.max(middle + height, above + height + GAP);
      inColour(pen, index, () => writeValue(pen, written(value, chart), { x: x(position), y: middle, height }));
    }
  }

  /**
   * Slices go clockwise from the top. Their names stand in a list beside them, where thin ones cannot collide.
   * @param {Pen} pen
   * @param {Chart} chart
   * @param {Area} area
   */
  function paintPie(pen, chart, { left, top, right, bottom }) {
    const [values] = Object.values(chart.series);
    const names = chart.labels.map((label, index) => (chart.printValues ? `${label}: ${written(values[index], chart)}` : String(label)));
    const listWidth = Math.min(widest(pen, names) + SWATCH + 4 * GAP, (right - left) * 0.6);
    const radius = Math.max(1, Math.min(bottom - top, right - left - listWidth) / 2);
    const [x, y] = [(left + right - listWidth) / 2, (top + bottom) / 2];
    const rowHeight = Math.min(LINE + GAP, (bottom - top) / names.length);
    let angle = -Math.PI / 2;
    values.forEach((value, index) => {
      const end = angle + (value / sum(values)) * 2 * Math.PI;
      inColour(pen, index, () => {
        pen.moveTo(x, y);
        pen.arc(x, y, radius, angle, end);
        pen.fill();
      });
      angle = end;
      paintKey(pen, names[index], index, { x: x + radius + 3 * GAP, y: y + (index - (names.length - 1) / 2) * rowHeight, right });
    });
  }

  /** @param {HTMLCanvasElement} canvas */
  function paint(canvas) {
    const [chart, pen, { clientWidth: width, clientHeight: height }] = [drawn.get(canvas), canvas.getContext("2d"), canvas];
    if (!chart || !pen || !width || !height) return;
    canvas.width = Math.round(width * devicePixelRatio);
    canvas.height = Math.round(height * devicePixelRatio);
    pen.scale(canvas.width / width, canvas.height / height);
    const { color, fontFamily } = getComputedStyle(canvas);
    pen.fillStyle = color;
    pen.textBaseline = "middle";
    pen.font = `600 ${LINE}px ${fontFamily}`;
    write(pen, chart.title, GAP, 2 * GAP, { align: "left", room: width - 2 * GAP });
    pen.font = `${FONT_SIZE}px ${fontFamily}`;

    const area = { left: GAP, top: 2 * GAP + LINE, right: width - GAP, bottom: height - GAP };
    if (chart.type === "pie") return paintPie(pen, chart, area);
    const names = Object.keys(chart.series);
    const plot = paintAxes(pen, chart, names.length > 1 ? paintLegend(pen, names, area) : area);
    (chart.type === "bar" ? paintBars : paintLines)(pen, chart, plot);
  }

  /** @param {Chart} chart */
  function dataOf(chart) {
    const rows = Object.entries(chart.series).flatMap(([series, values]) =>
      values.map((value, position) => ({ label: String(chart.labels[position]), series, value })),
    );
    const ticks = ticksOf(chart);
    const span = chart.type === "pie" ? sum(rows.map(({ value }) => value)) : ticks[ticks.length - 1] - ticks[0];
    return { title: chart.title, rows, tolerance: chart.printValues ? 0 : withoutFloatDust(span * MISREADING), ticks };
  }

  /**
   * Call it again to redraw.
   * @param {Element | null} canvas
   * @param {Chart} chart
   */
  function draw(canvas, chart) {
    if (!(canvas instanceof HTMLCanvasElement)) {
      throw new TypeError(`drawChart: the first argument must be a <canvas> element that the page already has, not ${canvas}`);
    }
    checkChart(chart);
    // A copy, so that a later change to the caller's lists cannot part the picture from its data.
    drawn.set(canvas, structuredClone(chart));
    Object.assign(canvas, { [Symbol.for("chart")]: dataOf(chart), role: "img", ariaLabel: `${chart.title} (${chart.type} chart)` });
    canvas.dataset.chart = "";
    // Else the bitmap, which follows the layout, would in turn change the layout.
    Object.assign(canvas.style, { contain: "size", containIntrinsicSize: "640px 320px" });
    paint(canvas);
    resizes.observe(canvas);
  }

  return draw;
})();
