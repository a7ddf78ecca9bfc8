"""From a parsed sentence to the networks' evidence at each of its tokens."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...data.arrays import Floats
from ...models.networks.supports import LEAST_SUPPORT, Arguments, Supports
from .tracking import Sentence, Site


class Situation(NamedTuple):
    """A tracked verb and the nouns known so far. Before the verb its position is -1."""

    position: int
    verb: str
    noun: str
    arguments: Arguments | None = None
    role_origin: str = "counted"


class Evidence(NamedTuple):
    """A row for each token before any verb, and for each site and token from the verb on."""

    tables: Floats
    """[field of Supports, row, state]"""
    next_token: Floats
    """[row, state]: the probability of the next token in that state; NaN if the state is dead."""
    situations: list[Situation]
    row_of: NDArray[np.intp]
    """[ambiguity, token]: the row that the ambiguity reads, or -1."""
    steps: Floats
    """[token]: its probability by the parser alone."""

    def supports(self, rows: NDArray[np.intp]) -> Supports:
        return Supports(*(np.ascontiguousarray(table[rows].T) for table in self.tables))


_BEFORE_VERB = Situation(-1, "", "")


def gather(sentence: Sentence) -> Evidence:
    engine, tokens = sentence.engine, len(sentence.tokens)
    pairs = zip(engine.settings.ambiguities, sentence.followed, strict=True)
    opening = max(sites.count(None) for ambiguity, sites in pairs if ambiguity.is_about_attachment)
    opening *= len(engine.opening_states) > 0
    rows = opening + sum(tokens - site.position for site in sentence.sites)
    tables = np.ones((4, rows, len(engine.states)))
    next_token = np.full(tables.shape[1:], np.nan)
    situations = [_BEFORE_VERB] * opening
    if opening:
        prior = sentence.opening.shares[:opening] @ engine.opening_states
        tables[0, :opening] = (
            engine.supports.paper_odds(prior) if engine.settings.is_paper else prior
        )
    offset_of: dict[Site | None, int] = {}
    for site in sentence.sites:
        offset_of[site] = len(situations) - site.position
        block = slice(len(situations), offset_of[site] + tokens)
        situations += _fill(sentence, site, Supports(*tables[:, block]), next_token[block])
    row_of = [
        [
            offset_of[site] + token if site else token if opens and token < opening else -1
            for token, site in enumerate(sites)
        ]
        for sites, opens in zip(
            sentence.followed,
            (a.is_about_attachment for a in engine.settings.ambiguities),
            strict=True,
        )
    ]
    return Evidence(tables, next_token, situations, np.array(row_of), sentence.chart.steps)


def _fill(
    sentence: Sentence, site: Site, supports: Supports, next_token: Floats
) -> list[Situation]:
    """Write a site's rows, [row, state], and say what each is about."""
    engine, position = sentence.engine, site.position
    shares, fits = site.chart.shares[position:], site.chart.fits[position + 1 :]
    # The parser has weighed the later verbs by their subjects, and that is thematic support.
    later_fit = np.ones(shares.shape)
    np.cumprod(fits, axis=0, out=later_fit[1:])
    with np.errstate(invalid="ignore"):
        likelihood = shares / (shares[0] * later_fit)
        supports.words[:] = 0
        supports.words[:, site.states] = likelihood / likelihood.max(axis=1, keepdims=True)
        np.maximum(supports.words, LEAST_SUPPORT, out=supports.words)
        steps = site.chart.steps[position + 1 :, None]
        next_token[:-1, site.states] = shares[1:] / (shares[:-1] * fits) * steps
    supports.prior[:], _, supports.lexical[:], supports.thematic[:] = site.supports
    situation = Situation(
        position,
        sentence.tokens[position],
        sentence.tokens[site.subject] if site.subject >= 0 else "",
        site.arguments,
        site.role_origin,
    )
    situations = [situation] * len(shares)
    if not engine.settings.is_paper:
        for token, noun in sentence.objects_after(position):
            arguments, row = site.arguments._replace(object=noun), token - position
            supports.thematic[row:] = site.supports.thematic * engine.supports.object_fit(arguments)
            situations[row:] = [situation._replace(arguments=arguments)] * (len(shares) - row)
        supports.thematic[:, site.states] *= later_fit
        supports.thematic[:] /= supports.thematic.max(axis=1, keepdims=True)
    return situations


def join(parts: Sequence[Evidence]) -> Evidence:
    """Several sentences' evidence as one batch."""
    offsets = np.cumsum([0, *(len(part.situations) for part in parts)]).tolist()
    row_of = [
        np.where(part.row_of < 0, -1, part.row_of + offset)
        for part, offset in zip(parts, offsets, strict=False)
    ]
    return Evidence(
        np.concatenate([part.tables for part in parts], axis=1),
        np.concatenate([part.next_token for part in parts]),
        [situation for part in parts for situation in part.situations],
        np.concatenate(row_of, axis=1),
        np.concatenate([part.steps for part in parts]),
    )
