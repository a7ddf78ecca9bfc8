// What the table would hold at the sliders' settings. The tests compare it with `parse`.
const sum = (values) => values.reduce((total, value) => total + value, 0);
const withValue = (values, place, value) => values.map((old, i) => (i === place ? value : old));

// Corner c has source s off where the bit for s is set, with the last source's bit lowest.
function cornerShares(inhibition) {
  return inhibition.reduce((shares, q) => shares.flatMap((share) => [share * (1 - q), share * q]), [1]);
}

function weightsAt(network, shares) {
  return network.weights.map((corners) => sum(corners.map((weight, c) => weight * shares[c])));
}

// For each word: the readings' weights, the pruned one, and the posteriors with and without it.
function beliefsOver(steps, number, { inhibition, threshold, prune }) {
  const shares = cornerShares(inhibition);
  let site = -1, pruned = null;
  return steps.map((step, word) => {
    const network = step.networks[number];
    if (!network) return null;
    const weights = weightsAt(network, shares);
    if (network.site !== site) [site, pruned] = [network.site, null];
    const live = pruned ? withValue(weights, pruned.reading, 0) : weights;
    const leader = [0, 1].find((r) => weights[r] >= threshold * weights[1 - r] && weights[r] > weights[2]);
    if (prune && site >= 0 && !pruned && leader !== undefined) pruned = { reading: 1 - leader, word };
    const posterior = live.map((weight) => weight / sum(live));
    return { weights, pruned, posterior, ratio: live[0] / live[1], keptRatio: weights[0] / weights[1] };
  });
}

// Syntax comes last, so that the words after the verb are judged by the frames that it really has.
const SOURCE_ORDER = DATA.sources.map((_, place) => (place + 1) % DATA.sources.length);

// For each source in that order and each reading: the share that it passes, given earlier ones.
function supportsAt(network, inhibition) {
  let heard = inhibition.map(() => 1), before = weightsAt(network, cornerShares(heard));
  return SOURCE_ORDER.map((source) => {
    heard = withValue(heard, source, inhibition[source]);
    const after = weightsAt(network, cornerShares(heard));
    const passed = after.map((weight, reading) => weight / before[reading]);
    before = after;
    return passed;
  });
}

function framesAt(network, reading, inhibition) {
  const parts = cornerShares(inhibition).map((share, c) => share * network.weights[reading][c]);
  return network.frames[reading]
    .map(([name, thousandths]) => [name, sum(parts.map((part, c) => part * thousandths[c])) / sum(parts) / 1000])
    .filter(([, share]) => share >= 0.005)
    .sort((a, b) => b[1] - a[1])
    .slice(0, 3);
}

// As `demand` in models/networks/reanalysis.py: each word at which a reading is needed, with how
// far that reading had trailed.
function demands(steps, number, inhibition) {
  const { names, isAboutAttachment } = DATA.ambiguities[number], shares = cornerShares(inhibition);
  const standing = (weight, rest) => weight / Math.max(weight, rest, 1e-120);
  const found = [], isAnyTold = steps.some((step) => step.needed);
  for (const reading of [0, 1]) {
    let site = -1, peak, best, inPlay;
    steps.forEach((step, word) => {
      const network = step.networks[number], isTold = step.needed !== "";
      if (!network || network.site < 0) return void (site = -1);
      const starts = site < 0 || (network.site !== site && !isTold);
      const weights = weightsAt(network, shares).map((weight) => Math.max(weight, 1e-120));
      const [own, rival, other] = [weights[reading], weights[1 - reading], weights[2] * DATA.readers.otherWeight];
      const now = standing(own, rival + other);
      if (starts) peak = null;
      if (peak !== null) {
        const whole = step.needed === names[reading] ? inPlay * (1 - 2 ** -Math.max(peak, 0)) : 0;
        const need = isAnyTold ? whole : now - best;
        if (need > 0) found.push({ word, peak, need, number });
      }
      if (!starts || isAboutAttachment) {
        const odds = Math.max(-60, Math.min(60, Math.log2(rival / own)));
        [peak, best] = peak === null || odds >= peak ? [odds, now] : [peak, Math.max(best, now)];
      }
      [site, inPlay] = [network.site, standing(own + rival, other)];
    });
  }
  return found;
}

// For each word, the mean over the posterior's draws. The language model has no say in it.
function reanalysisOver(steps, inhibition) {
  const { thresholds, spreads, inhibitions } = DATA.readers, areFitted = Object.keys(inhibitions).length > 0;
  const means = steps.map(() => ({ p_reanalysis: 0, reanalysis_ms: 0 }));
  let asked;
  thresholds.forEach((threshold, draw) => {
    if (areFitted || !asked) {
      const own = DATA.sources.map((source, s) => (source === "lm" ? 1 : (inhibitions[source]?.[draw] ?? inhibition[s])));
      asked = DATA.ambiguities.flatMap((_, number) => demands(steps, number, own)).sort((a, b) => a.word - b.word);
    }
    const shares = asked.map(({ peak, need }) => need / (1 + Math.exp((Math.log2(threshold) - peak) / spreads[draw])));
    let left = 1; // a reader reanalyses a sentence once
    asked.forEach(({ word, number }, i) => {
      const share = Math.min(shares[i], left), part = share / thresholds.length;
      left -= share;
      means[word].p_reanalysis += part;
      means[word].reanalysis_ms += part * DATA.ambiguities[number].costs[draw];
    });
  });
  return means;
}
