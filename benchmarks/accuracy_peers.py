"""The tables of docs/accuracy.md: lexpect beside GPT-2 and all-mpnet-base-v2 on the same items.

    python -m benchmarks.accuracy_peers [priming] [cloze] [reading] [syntaxgym] [sap]

An item that any predictor cannot score is left out for all. Intervals are 95% percentile
intervals from resampling whole targets, frames or items, the same ones for every predictor.
"""

import argparse
import warnings
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import rankdata

import lexpect
from lexpect.analysis.garden_paths.contrasts import prediction_table
from lexpect.analysis.intervals import Estimate, bootstrap_interval
from lexpect.data.arrays import Floats
from lexpect.data.published.replication_stimuli import brothers_contexts
from lexpect.data.stimuli.experiments import read_experiment

from .accuracy_garden_paths import sap_items
from .peers import START, gpt2_surprisals, mpnet_cosines

Statistic = Callable[[Floats, Floats], float]
"""Of a predictor's scores and people's values."""

GAIN, PARSER = "lexpect context gain", "lexpect parser surprisal"
MPNET, GPT2 = "mpnet cosine", {"GPT-2 surprisal": START, "GPT-2 surprisal, no start token": ""}
PROMPTS = ("{} {}", "{} and {}")
"""GPT-2 has no one way to read a prime, so it gets two. Each prompt ends in the target."""
CLOZE_FRAMES, SEED = 1500, 0
SAP_PEOPLE_MS = {"MVRR": 375, "NPZ": 336, "NPS": 134}
"""Huang et al. (2024): the effect at the disambiguating word and the next two."""


def pearson(scores: Floats, people: Floats) -> float:
    return float(np.corrcoef(scores, people)[0, 1])


def spearman(scores: Floats, people: Floats) -> float:
    return pearson(rankdata(scores), rankdata(people))


def share_positive(scores: Floats, _: Floats) -> float:
    return float(np.mean(scores > 0))


def compared(
    scores: pd.DataFrame, people: Any, clusters: Any, statistic: Statistic, ours: str
) -> dict[str, tuple[Estimate, Estimate]]:
    """For each column: its statistic, and that of the column `ours` less it."""
    members = list(pd.Series(range(len(scores))).groupby(np.asarray(clusters)).indices.values())
    people, columns = (
        np.asarray(people),
        {name: each.to_numpy(float) for name, each in scores.items()},
    )

    def interval(signs: Mapping[str, int]) -> Estimate:
        def of(chosen: Sequence[int]) -> float:
            rows = np.concatenate([members[number] for number in chosen])
            return sum(
                sign * statistic(columns[n][rows], people[rows]) for n, sign in signs.items()
            )

        return bootstrap_interval(of, np.arange(len(members)), SEED)

    return {
        name: (interval({name: 1}), Estimate() if name == ours else interval({ours: 1, name: -1}))
        for name in columns
    }


def _shown(estimate: Estimate) -> str:
    return "" if np.isnan(estimate.value) else "{:.3f} [{:.3f}, {:.3f}]".format(*estimate)


def _table(title: str, results: Mapping[str, tuple[Estimate, Estimate]]) -> str:
    rows = [f"| {name} | {' | '.join(map(_shown, pair))} |" for name, pair in results.items()]
    return "\n".join([f"| Predictor | {title} | Ours less this |", "|---|--:|--:|", *rows])


def _gpt2_last(contexts: pd.Series, targets: pd.Series, start: str, prompt: str) -> Floats:
    surprisals = gpt2_surprisals(list(map(prompt.format, contexts, targets, strict=True)), start)
    lengths = targets.str.split().str.len()
    return np.array([sum(bits[-n:]) for bits, n in zip(surprisals, lengths, strict=True)])


def _ease(pairs: pd.DataFrame, are_words: bool) -> pd.DataFrame:
    """How well each `target` fits its `context`, signed so that higher is easier."""
    pairs = pairs[["context", "target"]]
    scores = {
        GAIN: lexpect.ice(pairs)["context_gain_bits"],
        f"{GAIN}, paper preset": lexpect.ice(pairs, preset="paper")["context_gain_bits"],
    }
    if not are_words:
        scores[PARSER] = -lexpect.parse(pairs)["surprisal_bits"]
    for (name, start), prompt in product(GPT2.items(), PROMPTS if are_words else PROMPTS[:1]):
        label = f"{name}, '{prompt.format('prime', 'target')}'" if are_words else name
        scores[label] = -_gpt2_last(pairs["context"], pairs["target"], start, prompt)
    scores[MPNET] = mpnet_cosines(pairs["context"].tolist(), pairs["target"].tolist())
    return pd.DataFrame({name: np.asarray(each) for name, each in scores.items()}, pairs.index)


def priming() -> Iterator[str]:
    keys = ["relatedness", "target", "associate"]
    pairs = (
        lexpect.datasets.load("spp")
        .groupby(keys)
        .agg(context=("prime", "first"), z=("z_rt", "mean"))
    )
    pairs["target"] = pairs.index.get_level_values("target")
    ease = _ease(pairs, are_words=True)
    every = ease.loc["related"] - ease.loc["unrelated"]
    effects = every.dropna()
    people = (pairs["z"].loc["unrelated"] - pairs["z"].loc["related"])[effects.index]
    targets = effects.index.get_level_values("target")
    yield f"Semantic Priming Project: {len(effects):,} of {len(every):,} effects"
    yield _table("Pearson r", compared(effects, people, targets, pearson, GAIN))


def cloze() -> Iterator[str]:
    answers = lexpect.datasets.load("peelle")
    is_top = answers["cloze"] == answers.groupby("item")["cloze"].transform("max")
    others = answers[~is_top].groupby("item").sample(random_state=SEED)
    others = others.sample(CLOZE_FRAMES, random_state=SEED).set_index("item")
    tops = answers[is_top].groupby("item").first().loc[others.index]
    pairs = pd.concat({"top": tops, "other": others})
    ease = _ease(pairs, are_words=False)
    margins = (ease.loc["top"] - ease.loc["other"]).dropna()
    kept = pairs.index.get_level_values("item").isin(margins.index)
    frames = pairs.index.get_level_values("item")[kept]
    yield f"Peelle's cloze norms: {len(margins):,} of {CLOZE_FRAMES:,} frames, two answers each"
    yield _table("Spearman", compared(ease[kept], pairs["cloze"][kept], frames, spearman, GAIN))
    unused = np.zeros(len(margins))
    yield _table("Top answer wins", compared(margins, unused, margins.index, share_positive, GAIN))


def reading() -> Iterator[str]:
    trials, keys = lexpect.datasets.load("brothers"), ["item", "constraint"]
    log_rt = np.log(trials["rt"])
    trials["speed"] = log_rt.groupby(trials["subject"]).transform("mean") - log_rt
    ease = _ease(brothers_contexts(trials).set_index(keys), are_words=False).dropna()
    ease["speed"] = trials.groupby(keys)["speed"].mean()
    within = ease - ease.groupby("item").transform("mean")
    speed, items = within.pop("speed"), within.index.get_level_values("item")
    yield f"Brothers & Kuperberg: {len(within):,} sentences, centred within each target"
    yield _table("Pearson r", compared(within, speed, items, pearson, GAIN))


def region_sums(texts: Sequence[str], word_bits: Sequence[float]) -> list[float]:
    """A word belongs to the region in which it starts; `texts` are a sentence's regions."""
    ends = [len(sentence_of(texts[: number + 1]).split()) for number in range(len(texts))]
    return [sum(word_bits[start:end]) for start, end in zip([0, *ends], ends, strict=False)]


def sentence_of(texts: Sequence[str]) -> str:
    """Regions as people would type them, with no space before a comma or a full stop."""
    return " ".join(" ".join(texts).split()).replace(" ,", ",").replace(" .", ".")


def syntaxgym() -> Iterator[str]:
    passes = {}
    for path in lexpect.datasets.files("syntaxgym"):
        suite = read_experiment(path, None, None)
        regions = suite.stimuli.table.frame.astype(str)
        texts = regions.groupby(["item", "condition"], sort=False)["text"].agg(list)
        results = {PARSER: lexpect.parse(path, by="prediction")}
        for name, start in GPT2.items():
            bits = map(
                region_sums,
                texts,
                gpt2_surprisals(list(map(sentence_of, texts)), start),
                strict=True,
            )
            regions["surprisal_bits"] = np.concatenate(list(bits))
            results[name] = prediction_table(regions, suite.formulas)
        passes[path.stem] = pd.DataFrame(
            {name: each["holds"].fillna(False).to_numpy(bool) for name, each in results.items()}
        )
    for name, holds in passes.items():
        yield f"SyntaxGym {name}: {holds.sum().to_dict()} of {len(holds)}"
    every = pd.concat(passes, ignore_index=True)
    yield _table("Share passed", compared(every, every.index, every.index, share_positive, PARSER))


def _ordering(effects: Floats, constructions: Floats) -> float:
    """The mean of the MV/RR and NP/Z effects, over the NP/S effect."""
    mvrr, npz, nps = (effects[constructions == name].mean() for name in SAP_PEOPLE_MS)
    return float((mvrr + npz) / 2 / nps)


def sap() -> Iterator[str]:
    sentences = lexpect.datasets.load("sap")
    for name, start in GPT2.items():
        surprisals = gpt2_surprisals(sentences["sentence"].tolist(), start)
        found = zip(surprisals, sentences["critical_position"], strict=True)
        sentences[name] = [sum(bits[position - 1 :][:3]) for bits, position in found]
    ambiguous, control = (rows.set_index("item") for _, rows in sentences.groupby("condition"))
    effects = ambiguous[list(GPT2)] - control[list(GPT2)]
    ours = sap_items().set_index("sentence")["effect"]
    effects.insert(0, PARSER, ambiguous["sentence"].map(ours))
    kinds, sets = ambiguous["construction"], effects.index.str.partition("_").get_level_values(2)
    people = _ordering(np.array([*SAP_PEOPLE_MS.values()]), np.array([*SAP_PEOPLE_MS]))
    yield f"SAP: mean effects in bits\n{effects.groupby(kinds).mean().round(1).T.to_string()}"
    yield _table("Share positive", compared(effects, kinds, sets, share_positive, PARSER))
    title = f"MV/RR and NP/Z over NP/S (people: {people:.2f})"
    yield _table(title, compared(effects, kinds, sets, _ordering, PARSER))


def main() -> None:
    tasks = {task.__name__: task for task in (priming, cloze, reading, syntaxgym, sap)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tasks", nargs="*", default=list(tasks), help=", ".join(tasks))
    warnings.simplefilter("ignore", lexpect.LexpectNotice)
    for name in parser.parse_args().tasks:
        for part in tasks[name]():
            print(part, end="\n\n", flush=True)


if __name__ == "__main__":
    main()
