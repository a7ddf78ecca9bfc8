"""Narayanan & Jurafsky (1998): Table 1, and Figures 6 and 7."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np
import pandas as pd
from scipy import stats

from ...inference.reading.engine import Engine
from ...inference.reading.passages import read_passages
from ...inference.reading.token_columns import INTERVAL, Columns
from ...models.networks.supports import PAPER_SYNTACTIC_RATIO, SupportModel
from ...models.syntax.roles import AGENT, PATIENT
from ...models.syntax.verb_frames import ACTIVE, PARTICIPLE, PAST, transitivity
from ..garden_paths.ratio_plots import ratio_figure
from ..intervals import Estimate
from .findings import (
    BUILT_IN,
    HOLDS,
    SETTINGS,
    Finding,
    Picture,
    Study,
    by_settings,
)

_FIGURE_6 = {
    verb: f"The horse {verb} past the barn fell." for verb in ("raced", "carried", "found")
}
_FIGURE_7 = {
    "witness": "The witness examined by the lawyer turned out to be unreliable.",
    "evidence": "The evidence examined by the lawyer turned out to be unreliable.",
    "control": "The witness who was examined by the lawyer turned out to be unreliable.",
}
_VERB, _BEFORE_MAIN_VERB = 2, 5
_RATIO = "MV/RR"
_SOURCES = {
    "syntactic": "the grammar",
    "lexical": "the verb's tense and frames",
    "thematic": "thematic fit",
}


def garden_path_study(engines: Mapping[str, Engine]) -> Study:
    """`engines` has one with the paper's settings, and a default one that makes draws."""
    study = Study(
        "The paper's own sentences. MV is the main-verb reading (the horse did the racing) and RR "
        "the reduced relative (the horse that was raced); MV/RR is the odds of the first to the "
        "second. Under the paper's settings Table 1 is fed in, and other verbs are "
        "counted from our corpus. Its text only bounds the syntactic ratio below 4.1; ours is "
        f"reconstructed as {PAPER_SYNTACTIC_RATIO:g}, so that 'witness examined' and 'found' stay "
        "under the threshold. Results that follow from those choices are marked 'by construction'. "
        "The defaults use corpus counts throughout and prune nothing; their intervals come from "
        "the counts' Dirichlet posteriors."
    )
    tables = {}
    for name, engine in engines.items():
        ratios = []
        for number, sentences in ((6, _FIGURE_6), (7, _FIGURE_7)):
            passages = [sentence.split() for sentence in sentences.values()]
            words = [word for passage in passages for word in passage]
            spans = [range(*ends) for ends in pairwise(np.cumsum([0, *map(len, passages)]))]
            pruned, unpruned = (
                read_passages(each, passages, [None] * len(passages))
                for each in (engine, engine.unpruned())
            )
            figure = ratio_figure(words, spans, pruned, unpruned, engine.settings)
            study.pictures.append(
                Picture(
                    figure,
                    f"Figure {number}. {SETTINGS[name]}. The odds of main verb (MV) to reduced "
                    "relative (RR) after each word. Beyond a dashed line, one reading trails by "
                    "the threshold.",
                )
            )
            ratios.append(_ratio_table(list(sentences), words, spans, pruned, unpruned))
        tables[name] = pd.concat(ratios, ignore_index=True)
        by_sentence = dict(list(tables[name].groupby("sentence")))
        study.findings[name] = [
            *_table_1(engine.supports),
            *_figure_6(by_sentence, engine.settings.threshold, engine.settings.is_paper),
            *_figure_7(by_sentence, engine.settings.threshold, engine.settings.is_paper),
        ]
    study.tables["ratios"] = by_settings(tables)
    return study


def _ratio_table(
    names: Sequence[str],
    words: Sequence[str],
    spans: Sequence[range],
    pruned: Columns,
    unpruned: Columns,
) -> pd.DataFrame:
    """The ratio as it would be without pruning, and what was pruned."""
    return pd.DataFrame(
        {
            "sentence": np.repeat(names, list(map(len, spans))),
            "position": [place + 1 for span in spans for place in range(len(span))],
            "word": words,
            "value": unpruned["mv_rr_ratio"],
            "low": pruned.get("mv_rr_ratio_low", np.nan),
            "high": pruned.get("mv_rr_ratio_high", np.nan),
            "pruned": pruned["pruned"],
            **{f"{source}_bits": unpruned[f"mv_rr_{source}_bits"] for source in _SOURCES},
        }
    )


def _table_1(supports: SupportModel) -> Iterator[Finding]:
    lexicon = supports.lexicon
    verb = lexicon.verb_id("examined")
    past, participle = lexicon.forms[lexicon.word_ids["examined"], [PAST, PARTICIPLE]]
    tense, frames = supports.lexical_origins(verb)
    shares = [
        ("P(past | examined)", 0.39, past / (past + participle), past + participle, tense),
        (
            "P(transitive | examined)",
            0.94,
            float(transitivity(lexicon.frames[verb])),
            lexicon.counts.frame_counts[verb, ACTIVE].sum(),
            frames,
        ),
    ]
    for noun, published in (("witness", 0.642), ("evidence", 0.18)):
        pair = verb, lexicon.noun_id(noun)
        normed, origin = supports.normed_share(verb, noun)
        share = supports.roles.p_agent(*pair) if normed is None else normed
        tokens = supports.roles.evidence(*pair)[[AGENT, PATIENT]].sum()
        shares.append((f"P(agent | {noun}, examined)", published, share, tokens, origin))
    for label, published, share, tokens, origin in shares:
        claim = f"Table 1: {label} is {'over' if published > 0.5 else 'under'} one half"
        estimate = Estimate(share)
        if origin == "counted":
            ends = stats.beta.interval(INTERVAL, share * tokens, (1 - share) * tokens)
            estimate = Estimate(share, *ends)
        reason = (
            f"Ours rests on the equal of {tokens:,.0f} uses in another corpus, and the paper's on "
            f"{'ratings by people' if 'agent' in label else 'its own sources'}."
            if origin == "counted"
            else "Your norms give this value."
        )
        finding = Finding(claim, f"{published:g}", estimate, detail=_doubt(estimate, 0.5) or origin)
        yield _built_in(
            finding.judged((share > 0.5) == (published > 0.5), reason), origin == "published"
        )


def _doubt(estimate: Estimate, bound: float) -> str:
    return f"the interval includes {bound:g}" if estimate.low < bound < estimate.high else ""


def _at(rows: pd.DataFrame, place: int) -> Estimate:
    return Estimate(*rows[list(Estimate._fields)].iloc[place])


def _bounded(
    claim: str, published: str, rows: pd.DataFrame, place: int, bound: float, is_over: bool
) -> Finding:
    estimate, word = _at(rows, place), rows["word"].iloc[place]
    dropped = rows.iloc[: place + 1].query("pruned != ''").head(1)
    notes = [f"at '{word}'", _doubt(estimate, bound)]
    notes += [f"{row.pruned} pruned at '{row.word}'" for row in dropped.itertuples()]
    is_under = estimate.value < bound and "RR" not in dropped["pruned"].tolist()
    holds = estimate.value >= bound if is_over else is_under
    detail = "; ".join(filter(None, notes))
    finding = Finding(claim, published, estimate, _RATIO, detail=detail)
    return finding.judged(holds, _why_past(rows.iloc[place], bound, is_over))


def _why_past(row: pd.Series, bound: float, is_over: bool) -> str:
    """The source that pulls hardest towards the wrong side of the bound."""
    if (row["value"] >= bound) == is_over:
        return "RR was pruned at an earlier word."
    factors = {name: 2.0 ** row[f"{source}_bits"] for source, name in _SOURCES.items()}
    culprit = (min if is_over else max)(factors, key=factors.__getitem__)
    others = " and ".join(f"{factors[name]:.3g} from {name}" for name in factors if name != culprit)
    return f"The odds get a factor of {factors[culprit]:.3g} from {culprit}, beside {others}."


def _built_in(finding: Finding, is_built_in: bool) -> Finding:
    return (
        finding._replace(verdict=BUILT_IN) if is_built_in and finding.verdict == HOLDS else finding
    )


def _figure_6(
    ratios: Mapping[str, pd.DataFrame], threshold: float, is_paper: bool
) -> Iterator[Finding]:
    claim = "Figure 6: raced passes the threshold at the verb"
    yield _bounded(claim, "about 387", ratios["raced"], _VERB, threshold, True)
    for verb in ("carried", "found"):
        ambiguous = ratios[verb]["value"].iloc[_VERB : _BEFORE_MAIN_VERB + 1]
        highest, lowest = _VERB + ambiguous.argmax(), _VERB + ambiguous.argmin()
        claim = f"Figure 6: {verb} stays under it from the verb to the main verb"
        finding = _bounded(claim, "under 5", ratios[verb], highest, threshold, False)
        if is_paper:
            limit = PAPER_SYNTACTIC_RATIO * threshold / finding.estimate.value
            needs = f"{finding.detail}; needs a syntactic ratio under {limit:.2f}"
            finding = finding._replace(detail=needs)
        yield _built_in(finding, is_paper and verb == "found")
        claim = f"Figure 6: with {verb}, MV also stays within the threshold of RR"
        yield _bounded(claim, "over 1/5", ratios[verb], lowest, 1 / threshold, True)
    for verb in _FIGURE_6:
        side = "over" if verb == "raced" else "under"
        claim = f"Figure 6: just before the main verb, {verb} is {side} it"
        yield _bounded(
            claim, f"{side} 5", ratios[verb], _BEFORE_MAIN_VERB, threshold, side == "over"
        )


def _figure_7(
    ratios: Mapping[str, pd.DataFrame], threshold: float, is_paper: bool
) -> Iterator[Finding]:
    witness, evidence, control = (ratios[name] for name in _FIGURE_7)
    contrast = Estimate(_at(witness, _VERB).value / _at(evidence, _VERB).value)
    from_inputs = [
        _bounded("Figure 7: witness examined favours MV", "over 1", witness, _VERB, 1, True),
        _bounded(
            "Figure 7: witness examined stays under the threshold",
            "under 5",
            witness,
            _VERB,
            threshold,
            False,
        ),
        _bounded("Figure 7: evidence examined favours RR", "under 1", evidence, _VERB, 1, False),
        Finding(
            "Figure 7: the ratio is higher for witness than for evidence",
            "8.2 times, from Table 1",
            contrast,
            "times",
        ).judged(contrast.value > 1, "These roles make evidence the likelier agent."),
    ]
    yield from (_built_in(finding, is_paper) for finding in from_inputs)
    claim = "Figure 7: RR leads after 'by the lawyer turned'"
    yield _bounded(claim, "under 1", witness, _VERB + 4, 1, False)
    claim = "Figure 7: the unambiguous control favours RR at the verb"
    yield _bounded(claim, "under 1", control, _VERB + 2, 1, False)
