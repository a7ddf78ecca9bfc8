const COLOURS = ["#0072B2", "#D55E00", "#777777"];
const SOURCES = ["Syntactic", "Lexical", "Thematic"];
const BOUND = 4; // the history's axis, in powers of ten
const byId = (id) => document.getElementById(id);
const state = { sentence: 0, word: 0, ambiguity: DATA.sentences[0].ambiguity };

function draw(parent, tag, attributes, text) {
  const node = document.createElementNS(parent.namespaceURI, tag);
  for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
  if (text !== undefined) node.textContent = text;
  return parent.appendChild(node);
}

function figure(value) {
  if (value === null) return "–";
  if (value >= 1e6) return "over a million";
  if (value > 0 && value < 1e-3) return value.toExponential(0);
  return value.toLocaleString("en", { maximumSignificantDigits: value >= 100 ? 3 : 2 });
}

function bits(value) {
  return (value < 0 ? "−" : "+") + Math.abs(value).toFixed(1);
}

function explanation(step, network, { label, names }) {
  const surprisal = step.surprisal === null ? "" : `“${step.word}” costs ${step.surprisal.toFixed(1)} bits of surprisal. `;
  if (!network) return `${surprisal}No ${label} verb has been read yet.`;
  if (network.ratio === null) return `${surprisal}Neither ${label} reading is possible.`;
  const about = network.verb
    ? `The verb is “${network.verb}”` + (network.noun ? `, after “${network.noun}”. ` : ". ")
    : "Before the verb, only the grammar speaks. ";
  const [ahead, behind] = network.ratio >= 1 ? names : [names[1], names[0]];
  const times = network.ratio >= 1 ? network.ratio : 1 / network.ratio;
  let text = `${surprisal}${about}`;
  if (network.syntactic_bits !== null) {
    const parts = SOURCES.map((name) => name.toLowerCase()).map((name) => `${name} ${bits(network[name + "_bits"] ?? 0)}`);
    text += `${ahead} is ${figure(times)} times as likely as ${behind}. `;
    if (Math.abs(network.syntactic_bits) < 1e3) text += `In bits for ${names[0]}: ${parts.join(", ")}. `;
  }
  if (network.ratio_low !== null && network.verb) {
    text += `The 95% interval of ${label} is ${figure(network.ratio_low)} to ${figure(network.ratio_high)}. `;
  }
  return text + (network.pruned ? `${network.pruned} has been pruned.` : "");
}

function box(svg, x, y, width, height, colour) {
  draw(svg, "rect", { x, y, width, height, rx: 7, fill: "#fff", stroke: colour });
}

function bar(svg, x, y, width, height, share, colour, opacity = 1) {
  draw(svg, "rect", { x, y, width, height, fill: "#eef1f5" });
  draw(svg, "rect", { x, y, width: width * (share || 0), height, fill: colour, opacity });
}

function arrow(svg, x1, y1, x2, y2) {
  draw(svg, "line", { x1, y1, x2, y2, stroke: "#8a94a1", "marker-end": "url(#tip)" });
}

function drawReading(svg, network, ambiguity, reading) {
  const middle = 160 + 320 * reading, colour = COLOURS[reading], centred = { "text-anchor": "middle" };
  const group = draw(svg, "g", { class: "reading", opacity: !network || network.pruned === ambiguity.names[reading] ? 0.35 : 1 });
  box(group, middle - 115, 2, 230, 92, colour);
  draw(group, "text", { x: middle, y: 20, class: "name", ...centred }, `Frame, if ${ambiguity.names[reading]}`);
  (network?.verb ? network.frames[reading] : []).forEach(([name, share], row) => {
    bar(group, middle - 107, 28 + 21 * row, 214, 18, share, colour, 0.3);
    draw(group, "text", { x: middle - 103, y: 42 + 21 * row }, name.replaceAll("_", " "));
    draw(group, "text", { x: middle + 103, y: 42 + 21 * row, "text-anchor": "end" }, share.toFixed(2));
  });
  SOURCES.forEach((source, place) => {
    const x = middle + 100 * (place - 1), values = network ? network.supports[place] : [null, null, null];
    arrow(group, middle + 50 * (place - 1), 94, x, 128);
    box(group, x - 46, 130, 92, 62, colour);
    draw(group, "text", { x, y: 148, class: "name", ...centred }, source);
    draw(group, "text", { x, y: 167, ...centred }, figure(values[reading]));
    bar(group, x - 38, 175, 76, 9, values[reading] / Math.max(...values), colour);
    arrow(group, x, 192, middle + 40 * (place - 1), 228);
  });
  const posterior = network ? network.posterior[reading] : null;
  box(group, middle - 146, 230, 292, 112, colour);
  draw(group, "text", { x: middle, y: 250, class: "name", ...centred }, `${ambiguity.names[reading]} (noisy-AND)`);
  draw(group, "text", { x: middle, y: 268, class: "small", ...centred }, ambiguity.meanings[reading]);
  bar(group, middle - 130, 280, 260, 26, posterior, colour);
  draw(group, "text", { x: middle, y: 329, class: "name posterior", ...centred }, `posterior ${posterior === null ? "–" : posterior.toFixed(3)}`);
}

function drawNetwork(network, ambiguity) {
  const svg = byId("network");
  svg.replaceChildren();
  const tip = draw(draw(svg, "defs", {}), "marker", { id: "tip", viewBox: "0 0 8 8", refX: 8, refY: 4, markerWidth: 8, markerHeight: 8, orient: "auto" });
  draw(tip, "path", { d: "M0 0L8 4L0 8z", fill: "#8a94a1" });
  for (const reading of [0, 1, 2]) drawReading(svg, network, ambiguity, reading);
}

function drawHistory(steps, { label, names }) {
  const svg = byId("history"), gap = 800 / steps.length;
  const x = (word) => 80 + gap * (word + 0.5);
  const y = (ratio) => 95 - (75 / BOUND) * Math.max(-BOUND, Math.min(BOUND, Math.log10(ratio)));
  svg.replaceChildren();
  draw(svg, "text", { x: 0, y: 11, class: "name" }, label);
  for (const ratio of [1e4, 100, 1, 0.01, 1e-4]) {
    draw(svg, "line", { x1: 80, x2: 880, y1: y(ratio), y2: y(ratio), stroke: ratio === 1 ? "#8a94a1" : "#e4e8ed" });
    draw(svg, "text", { x: 74, y: y(ratio) + 4, class: "small", "text-anchor": "end" }, ratio.toLocaleString("en", { maximumFractionDigits: 4 }));
  }
  draw(svg, "line", { x1: 80, x2: 880, y1: y(DATA.threshold), y2: y(DATA.threshold), stroke: "#555", "stroke-dasharray": "5 4" });
  for (const [ratio, text] of [[1e3, `${names[0]} leads`], [DATA.threshold, "threshold"], [1e-3, `${names[1]} leads`]]) {
    draw(svg, "text", { x: 886, y: y(ratio) + 4, class: "small" }, text);
  }
  const line = draw(svg, "polyline", { fill: "none", stroke: "#1c2430" }), points = [];
  steps.slice(0, state.word + 1).forEach((step, word) => {
    const turn = gap < 60 ? `rotate(-30 ${x(word)} 188)` : "";
    draw(svg, "text", { x: x(word), y: 188, "text-anchor": turn ? "end" : "middle", transform: turn || "rotate(0)" }, step.word);
    const network = step.networks[state.ambiguity];
    if (!network || network.ratio === null) return;
    const colour = COLOURS[network.ratio >= 1 ? 0 : 1];
    if (network.ratio_low !== null) {
      draw(svg, "line", { x1: x(word), x2: x(word), y1: y(network.ratio_low), y2: y(network.ratio_high), stroke: colour, "stroke-width": 7, opacity: 0.3 });
    }
    draw(svg, "circle", { cx: x(word), cy: y(network.ratio), r: 4, fill: colour });
    points.push(`${x(word)},${y(network.ratio)}`);
  });
  line.setAttribute("points", points.join(" "));
}

function buttons(id, labels, key) {
  byId(id).replaceChildren();
  labels.forEach((label, index) => {
    const unread = key === "word" && index > state.word;
    const button = draw(byId(id), "button", { "aria-pressed": index === state[key], class: unread ? "unread" : "" }, label);
    button.onclick = () => show({ [key]: index });
  });
}

function show(change) {
  Object.assign(state, change);
  const sentence = DATA.sentences[state.sentence], { steps } = sentence;
  state.word = Math.max(0, Math.min(steps.length - 1, state.word));
  const step = steps[state.word], network = step.networks[state.ambiguity], ambiguity = DATA.ambiguities[state.ambiguity];
  buttons("words", steps.map((each) => each.word), "word");
  buttons("ambiguities", DATA.ambiguities.map((each) => each.label), "ambiguity");
  byId("verdict").textContent = sentence.verdict;
  byId("verdict").className = "verdict" + (sentence.isGardenPath ? " bad" : "");
  byId("back").disabled = state.word === 0;
  byId("next").disabled = state.word === steps.length - 1;
  byId("explanation").textContent = explanation(step, network, ambiguity);
  drawNetwork(network, ambiguity);
  drawHistory(steps, ambiguity);
}

const chooser = byId("sentence");
DATA.sentences.forEach(({ steps }) => draw(chooser, "option", {}, steps.map((step) => step.word).join(" ")));
chooser.hidden = DATA.sentences.length === 1;
chooser.onchange = () => show({ sentence: chooser.selectedIndex, word: 0, ambiguity: DATA.sentences[chooser.selectedIndex].ambiguity });
byId("back").onclick = () => show({ word: state.word - 1 });
byId("next").onclick = () => show({ word: state.word + 1 });
document.onkeydown = (event) => {
  const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!move) return;
  event.preventDefault();
  show({ word: state.word + move });
};
show({});
