// The page's state, and the controls that change it. Each control is set from the state.
const state = { sentence: 0, word: 0, ambiguity: DATA.sentences[0].ambiguity, ...DATA.table };
const sliders = DATA.sources.map((source) => byId(`inhibition-${source}`)), chooser = byId("sentence");

// Buttons are made once and then updated, so that the one in use keeps the focus.
function makeButtons(id, labels, key) {
  byId(id).replaceChildren();
  labels.forEach((label, index) => (draw(byId(id), "button", {}, label).onclick = () => show({ [key]: index })));
}

function setSlider(slider, position, value) {
  slider.value = position;
  slider.nextElementSibling.value = value;
  slider.setAttribute("aria-valuetext", value);
}

function setControls(steps) {
  chooser.selectedIndex = state.sentence;
  for (const [id, key] of [["words", "word"], ["ambiguities", "ambiguity"]]) {
    [...byId(id).children].forEach((button, index) => {
      button.setAttribute("aria-pressed", index === state[key]);
      button.classList.toggle("unread", key === "word" && index > state.word);
    });
  }
  byId("back").setAttribute("aria-disabled", state.word === 0);
  byId("next").setAttribute("aria-disabled", state.word === steps.length - 1);
  byId("reset").setAttribute("aria-disabled", optionsOf(state) === optionsOf(DATA.table));
  sliders.forEach((slider, source) => setSlider(slider, state.inhibition[source], state.inhibition[source]));
  setSlider(byId("threshold"), Math.log10(state.threshold), state.threshold);
  byId("prune").checked = state.prune;
  byId("options").textContent = optionsOf(state);
}

function showVerdict(sentence, isAtEnd, isAsTable) {
  const { answer, text } = isAtEnd ? verdictOf(sentence, state, isAsTable) : { text: "Step to the last word for the verdict. The arrow keys step too." };
  byId("verdict").textContent = text;
  byId("verdict").className = "verdict " + ({ true: "bad", false: "" }[answer] ?? "open");
  byId("parse").replaceChildren();
  if (isAtEnd && isAsTable && sentence.verdict.parse) {
    byId("parse").append("The likeliest analysis, with nothing pruned: ");
    draw(byId("parse"), "code", {}, sentence.verdict.parse);
  }
}

function showAdded(network, isAsTable) {
  byId("added").replaceChildren();
  for (const { name, parents, children, posterior } of network?.added ?? []) {
    const path = [parents.join(", "), name, children.join(", ")].filter(Boolean).join(" → ");
    const beliefs = Object.entries(posterior).map(([value, p]) => `${value} ${figure(p)}`);
    draw(byId("added"), "li", {}, `Added by the edit: ${path}` + (isAsTable ? `. Its posterior is ${beliefs.join(", ")}.` : "."));
  }
}

function show(change) {
  Object.assign(state, change);
  const sentence = DATA.sentences[state.sentence], { steps } = sentence;
  if ("sentence" in change) makeButtons("words", steps.map((step) => step.word), "word");
  const word = (state.word = Math.max(0, Math.min(steps.length - 1, state.word)));
  const network = steps[word].networks[state.ambiguity], ambiguity = DATA.ambiguities[state.ambiguity];
  const isAsTable = optionsOf(state) === optionsOf(DATA.table);
  const beliefs = beliefsOver(steps, state.ambiguity, state);
  const reanalysis = isAsTable ? steps : reanalysisOver(steps, state.inhibition);
  setControls(steps);
  showVerdict(sentence, word === steps.length - 1, isAsTable);
  showAdded(network, isAsTable);
  byId("explanation").textContent =
    costOf(steps[word], reanalysis[word], isAsTable) + standingOf(steps, word, network, beliefs[word], ambiguity, isAsTable);
  drawNetwork(network, beliefs[word], ambiguity, state.inhibition);
  drawHistory(steps, word, state.ambiguity, beliefs, reanalysis, state.threshold, isAsTable);
}

const showSentence = (sentence) => show({ sentence, word: 0, ambiguity: DATA.sentences[sentence].ambiguity });
DATA.sentences.forEach(({ steps }) => draw(chooser, "option", {}, steps.map((step) => step.word).join(" ")));
makeButtons("ambiguities", DATA.ambiguities.map((each) => each.label), "ambiguity");
chooser.onchange = () => showSentence(chooser.selectedIndex);
byId("back").onclick = () => show({ word: state.word - 1 });
byId("next").onclick = () => show({ word: state.word + 1 });
byId("reset").onclick = () => show(DATA.table);
byId("prune").onchange = (event) => show({ prune: event.target.checked });
byId("threshold").oninput = ({ target }) => {
  const position = target.valueAsNumber;
  show({ threshold: Number((10 ** position).toPrecision(2)) });
  target.value = position; // rounded, it could hold a key's small step in place
};
sliders.forEach((slider, source) => {
  slider.oninput = () => show({ inhibition: withValue(state.inhibition, source, slider.valueAsNumber) });
});
document.onkeydown = (event) => {
  const move = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!move || event.altKey || event.ctrlKey || event.metaKey || event.target.type === "range") return;
  event.preventDefault();
  show({ word: state.word + move });
};
// A browser may put old values back in the controls when the page is returned to.
for (const name of ["pageshow", "resize"]) addEventListener(name, () => show({}));
matchMedia("print").onchange = () => show({});
showSentence(0);
