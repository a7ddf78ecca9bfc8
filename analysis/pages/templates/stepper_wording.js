// The page's sentences about the current word and about the whole sentence.
const ANSWERS = { true: "A garden path", false: "No garden path", null: "No verdict" };

function figure(value) {
  if (!(value >= 0)) return "–";
  if (value >= 1e6) return "over a million";
  if (value > 0 && value < 1e-3) return value.toExponential(0);
  return value.toLocaleString("en", { maximumSignificantDigits: value >= 10 ? 3 : 2 });
}

const signed = (bits) => (bits <= -0.05 ? "−" : "+") + Math.abs(bits).toFixed(1);
const quoted = ({ word }) => `“${word.replace(/(?<=\w)[.,;:!?]+$/, "")}”`;
const sourceName = (source) => (source === "lm" ? "LM" : source);

function costOf(step, reanalysis, isAsTable) {
  let text = "";
  if (isAsTable && step.surprisal_bits !== null) {
    const lm = Number.isFinite(step.lm_surprisal_bits) ? ` (${step.lm_surprisal_bits.toFixed(1)} in the language model)` : "";
    text = `${quoted(step)} costs ${step.surprisal_bits.toFixed(1)} bits of surprisal${lm}. `;
  }
  if (reanalysis.p_reanalysis < 0.005) return text;
  const share = Math.round(100 * reanalysis.p_reanalysis);
  return `${text}A predicted ${share}% of readers reanalyse here, which adds ${Math.round(reanalysis.reanalysis_ms)} ms. `;
}

function standingOf(steps, word, network, belief, { label, names }, isAsTable) {
  if (!network) return `No ${label} verb has been read yet.`;
  const { ratio, pruned } = belief;
  let text = "Before the verb, only the grammar speaks. ";
  if (network.verb) text = `The verb is “${network.verb}”` + (network.noun ? `, after “${network.noun}”. ` : ". ");
  if (pruned && pruned.word < word) {
    return `${text}${names[pruned.reading]} was pruned at ${quoted(steps[pruned.word])}, so its probability is 0.`;
  }
  if (Number.isNaN(ratio)) return `${text}Neither ${label} reading is possible.`;
  const ahead = ratio >= 1 ? 0 : 1;
  text += `${names[ahead]} is ${figure(Math.max(ratio, 1 / ratio))} times as likely as ${names[1 - ahead]}`;
  text += belief.posterior[2] > 0.5 ? ", but another analysis leads both. " : ". ";
  if (pruned) text += `${names[pruned.reading]} is pruned here. `;
  if (isAsTable && network.bits.every(([bits]) => bits !== null && Math.abs(bits) < 1e3)) {
    const parts = network.bits.map(([bits, change], part) => {
      const moved = Math.abs(change) >= 0.05 && word > 0 ? ` (${signed(change)} here)` : "";
      return `${sourceName(DATA.parts[part])} ${signed(bits)}${moved}`;
    });
    text += `In bits for ${names[0]}: ${parts.join(", ")}. `;
  }
  if (isAsTable && network.verb && network.interval[0] !== null) {
    text += `The 95% interval of ${label} is ${network.interval.map(figure).join(" to ")}.`;
  }
  return text;
}

// The table's verdict, or at other settings the one for the same reading and disambiguating word.
function verdictOf({ steps, verdict }, settings, isAsTable) {
  const said = (answer, reason) => ({ answer, text: `${ANSWERS[answer]}: ${reason}.` });
  if (isAsTable && (verdict.answer === null || verdict.reading === undefined)) return said(verdict.answer, verdict.note);
  if (verdict.reading === undefined) return said(null, "this sentence has no reading to judge at other settings");
  const { reading, word } = verdict, { names } = DATA.ambiguities[verdict.ambiguity], name = names[reading];
  const beliefs = beliefsOver(steps, verdict.ambiguity, settings), { weights, pruned } = beliefs.at(-1);
  const behindAt = (step) => beliefs[step].keptRatio ** (reading ? 1 : -1);
  const wins = weights[reading] > sum(weights) / 2;
  const ending = names[[0, 1].find((r) => weights[r] > sum(weights) / 2)] ?? "neither reading";
  let fate = wins ? "wins" : `is intended, though the model ends on ${ending}`;
  if (pruned?.reading === reading) fate = `is needed, but was pruned at ${quoted(steps[pruned.word])}`;
  if (word === null) {
    const site = steps.at(-1).networks[verdict.ambiguity].site;
    const hasLed = steps.every((step, i) => step.networks[verdict.ambiguity]?.site !== site || behindAt(i) <= 1);
    if (isAsTable || (hasLed && wins && verdict.answer !== null)) return said(false, `${name} leads from the verb on, and ${fate}`);
    return said(null, `the table has no disambiguating word at which to judge ${name}`);
  }
  const behind = behindAt(word - 1), place = `just before ${quoted(steps[word])}`;
  const trailed = `${name} ${fate}. It was ${figure(behind)} times behind ${place}`;
  if (isAsTable ? verdict.answer : verdict.canMislead && behind >= settings.threshold) return said(true, trailed);
  if (!wins) return said(null, `at these settings the model ends on ${ending}, and not on ${name}`);
  if (verdict.answer === null) return said(null, `at the table's settings, ${verdict.note}`);
  if (behind <= 1) return said(false, `${name} ${fate}. It was already ${figure(1 / behind)} times ahead ${place}`);
  const why = verdict.canMislead ? `under the threshold of ${figure(settings.threshold)}` : "but no word had yet been misplaced";
  return said(false, `${trailed}, ${why}`);
}

function optionsOf({ inhibition, threshold, prune }) {
  const inhibited = DATA.sources.flatMap((source, s) => (inhibition[s] ? [`--inhibition ${source}=${inhibition[s]}`] : []));
  return [...inhibited, `--threshold ${threshold}`, prune ? "--prune" : "--no-prune"].join(" ");
}
