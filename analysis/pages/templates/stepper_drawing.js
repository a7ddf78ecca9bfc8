// The network and the chart. Both are drawn near their size on screen, so that text stays legible.
const COLOURS = ["#0072B2", "#D55E00", "#777777"], INK = "#1c2430", GREY = "#8a94a1", PURPLE = "#b48ccf";
const CENTRED = { "text-anchor": "middle" }, RIGHT = { "text-anchor": "end" };
const byId = (id) => document.getElementById(id);

function draw(parent, tag, attributes, text) {
  const node = document.createElementNS(tag === "svg" ? "http://www.w3.org/2000/svg" : parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  if (text !== undefined) node.textContent = text;
  return parent.appendChild(node);
}

// Text that would be wider than its room is squeezed into it.
function drawWithin(room, svg, attributes, text) {
  const node = draw(svg, "text", attributes, text);
  if (node.getComputedTextLength() <= room) return;
  node.setAttribute("textLength", room);
  node.setAttribute("lengthAdjust", "spacingAndGlyphs");
}

function box(svg, x, y, width, height, colour) {
  draw(svg, "rect", { x, y, width, height, rx: 7, fill: "#fff", stroke: colour });
}

function bar(svg, x, y, width, height, share, colour, opacity = 1) {
  draw(svg, "rect", { x, y, width, height, fill: "#eef1f5" });
  draw(svg, "rect", { x, y, width: width * (share || 0), height, fill: colour, opacity });
}

function arrow(svg, x, y) {
  draw(svg, "path", { d: `M${x} ${y}v15m-3.5 -6l3.5 6l3.5 -6`, fill: "none", stroke: GREY });
}

function drawReading(svg, reading, { names, meanings }, frames, supports, posterior) {
  const colour = COLOURS[reading], width = 280 / supports.length;
  box(svg, 2, 1, 276, 88, colour);
  draw(svg, "text", { x: 140, y: 18, class: "name", ...CENTRED }, `Frame, if ${names[reading]}`);
  frames.forEach(([name, share], row) => {
    bar(svg, 10, 25 + 20 * row, 260, 18, share, colour, 0.3);
    drawWithin(215, svg, { x: 14, y: 39 + 20 * row }, name);
    draw(svg, "text", { x: 266, y: 39 + 20 * row, ...RIGHT }, share.toFixed(2));
  });
  supports.forEach((values, place) => {
    const x = width * (place + 0.5), source = sourceName(DATA.sources[SOURCE_ORDER[place]]);
    if (source !== "LM") arrow(svg, x, 89);
    box(svg, x - width / 2 + 2, 105, width - 4, 54, colour);
    drawWithin(width - 9, svg, { x, y: 121, class: "name source", ...CENTRED }, source[0].toUpperCase() + source.slice(1));
    draw(svg, "text", { x, y: 139, class: "support", ...CENTRED }, figure(values[reading]));
    bar(svg, x - width / 2 + 9, 145, width - 18, 8, values[reading] / Math.max(...values.filter(Number.isFinite)), colour);
    arrow(svg, x, 159);
  });
  box(svg, 2, 175, 276, 86, colour);
  draw(svg, "text", { x: 140, y: 193, class: "name", ...CENTRED }, `${names[reading]} (noisy-AND)`);
  drawWithin(264, svg, { x: 140, y: 209, class: "small", ...CENTRED }, meanings[reading]);
  bar(svg, 10, 216, 260, 20, posterior, colour);
  draw(svg, "text", { x: 140, y: 253, class: "name posterior", ...CENTRED }, `posterior ${posterior >= 0 ? posterior.toFixed(3) : "–"}`);
}

function drawNetwork(network, belief, ambiguity, inhibition) {
  const supports = network ? supportsAt(network, inhibition) : DATA.sources.map(() => [NaN, NaN, NaN]);
  byId("network").replaceChildren();
  for (const reading of [0, 1, 2]) {
    const opacity = !network || belief.pruned?.reading === reading ? 0.45 : 1;
    const svg = draw(byId("network"), "svg", { viewBox: "0 0 280 262", class: "reading", opacity });
    const frames = network?.verb ? framesAt(network, reading, inhibition) : [];
    drawReading(svg, reading, ambiguity, frames, supports, belief?.posterior[reading]);
  }
}

const BOUND = 4; // the chart's axis, in powers of ten
const LEFT = 70, TOP = 26, PLOT = 124, LEAST_STEP = 14, LONGEST_LABEL = 24;
const heightOf = (ratio) => TOP + (PLOT / 2) * (1 - Math.max(-1, Math.min(1, Math.log10(ratio) / BOUND)));

// Words lie level if neighbours do not touch, and are otherwise turned. Returns their height.
function drawLabels(svg, steps, read, x, gap) {
  const short = (word) => (word.length > LONGEST_LABEL ? word.slice(0, LONGEST_LABEL - 1) + "…" : word);
  const labels = steps.map(({ word }) => draw(svg, "text", { class: "word" }, short(word)));
  const sizes = labels.map((label) => label.getComputedTextLength());
  const areLevel = sizes.every((size, i) => size + (sizes[i + 1] ?? size) + 8 < 2 * gap);
  // A steeper slope keeps close words apart, and long first ones inside the left edge.
  const areSteep = gap < 26 || sizes.some((size, i) => size * Math.cos(Math.PI / 5) > x(i) - 8);
  const degrees = areLevel ? 0 : areSteep ? 90 : 36, y = TOP + PLOT + (areLevel ? 19 : 11);
  labels.forEach((label, word) => {
    if (word > read) return label.remove();
    label.setAttribute("text-anchor", areLevel ? "middle" : "end");
    label.setAttribute("transform", `translate(${x(word) + (areLevel ? 0 : 4)} ${y}) rotate(${-degrees})`);
  });
  return y - TOP - PLOT + 7 + Math.max(...sizes) * Math.sin((degrees * Math.PI) / 180);
}

function drawAxes(svg, width, { label, names }, threshold) {
  const level = (ratio, style) => draw(svg, "line", { x1: LEFT, x2: width, y1: heightOf(ratio), y2: heightOf(ratio), ...style });
  for (const [ratio, text] of [[1e4, "≥ 10,000"], [100, "100"], [1, "1"], [0.01, "0.01"], [1e-4, "≤ 0.0001"]]) {
    level(ratio, { stroke: ratio === 1 ? GREY : "#e4e8ed" });
    draw(svg, "text", { x: LEFT - 6, y: heightOf(ratio) + 4, class: "small", ...RIGHT }, text);
  }
  for (const ratio of [threshold, 1 / threshold]) level(ratio, { stroke: "#555", "stroke-dasharray": "5 4", class: "threshold" });
  draw(svg, "text", { x: 0, y: 12, class: "name" }, label);
  names.slice(0, 2).forEach((name, reading) => {
    const y = reading ? TOP + PLOT - 5 : TOP + 14;
    draw(svg, "text", { x: LEFT + 4, y, class: "small", style: `fill: ${COLOURS[reading]}` }, `${name} leads`);
  });
}

function drawHistory(steps, read, number, beliefs, reanalysis, threshold, isAsTable) {
  const svg = byId("history"), pane = byId("chart");
  const width = Math.max(pane.clientWidth, LEFT + LEAST_STEP * steps.length), gap = (width - LEFT) / steps.length;
  const x = (word) => LEFT + gap * (word + 0.5);
  svg.replaceChildren();
  const height = TOP + PLOT + drawLabels(svg, steps, read, x, gap);
  for (const [name, value] of Object.entries({ width, height, viewBox: `0 0 ${width} ${height}` })) svg.setAttribute(name, value);
  reanalysis.slice(0, read + 1).forEach(({ p_reanalysis: share, reanalysis_ms: ms }, word) => {
    if (share < 0.005) return;
    const size = Math.min(0.6 * gap, 36), isGreatest = reanalysis.slice(0, read + 1).every((other) => other.reanalysis_ms <= ms);
    draw(svg, "rect", { x: x(word) - size / 2, y: TOP + PLOT * (1 - share), width: size, height: PLOT * share, fill: PURPLE, opacity: 0.55 });
    if (gap > 52 || isGreatest) draw(svg, "text", { x: Math.min(x(word), width - 30), y: 12, class: "name cost", ...CENTRED }, `${Math.round(ms)} ms`);
  });
  drawAxes(svg, width, DATA.ambiguities[number], threshold);
  beliefs.slice(0, read + 1).forEach((belief, word) => {
    if (!belief || Number.isNaN(belief.ratio)) return;
    const { site, interval } = steps[word].networks[number], earlier = steps[word - 1]?.networks[number];
    const y = heightOf(belief.ratio), colour = COLOURS[belief.ratio >= 1 ? 0 : 1];
    const join = (key, style) => draw(svg, "line", { x1: x(word - 1), y1: heightOf(beliefs[word - 1][key]), x2: x(word), y2: heightOf(belief[key]), ...style });
    // The line breaks where a later verb is taken up.
    if (earlier && [-1, site].includes(earlier.site) && !Number.isNaN(beliefs[word - 1].ratio)) {
      join("ratio", { stroke: INK });
      if (belief.pruned && belief.pruned.word < word) join("keptRatio", { stroke: GREY, "stroke-dasharray": "2 3" });
    }
    if (isAsTable && interval[0] !== null) {
      draw(svg, "line", { x1: x(word), x2: x(word), y1: heightOf(interval[0]), y2: heightOf(interval[1]), stroke: colour, "stroke-width": 7, opacity: 0.3 });
    }
    draw(svg, "circle", { cx: x(word), cy: y, r: 4.5, fill: colour });
    if (belief.pruned?.word === word) draw(svg, "path", { d: `M${x(word) - 7} ${y - 7}l14 14m0 -14l-14 14`, stroke: INK, "stroke-width": 2 });
  });
  pane.scrollLeft = x(read) + 3 * gap - pane.clientWidth;
}
