"""Parsing one sentence, and finding without look-ahead the verb that each ambiguity follows."""

from collections.abc import Mapping, Sequence
from itertools import accumulate

import numpy as np

from ...data.arrays import Floats
from ...data.treebanks.frames import ATTACHMENTS
from ...models.networks.supports import OTHERS, Arguments
from ...models.syntax.lexicon import NO_NOUN, Entry
from ..earley.chart import Chart
from ..earley.tokens import NO_AFFINITIES, Emissions, head_of, tag_fits
from .engine import IS_BEFORE_NOUN, IS_GENITIVE, IS_NOUN, SUBJECT_FEATURE, Engine

_TRACE = 1e-40
_NO_TAGS, _NO_PROBABILITIES = np.empty(0, np.uint32), np.empty(0)
_NO_EMISSIONS = Emissions(np.zeros(1, np.int64), _NO_TAGS, _NO_PROBABILITIES)


class Site:
    """A tracked verb, with a chart that has a lane for each state it can be in."""

    def __init__(
        self, sentence: Sentence, position: int, kept: set[str], renamed: Mapping[str, str]
    ) -> None:
        engine, entry = sentence.engine, sentence.entries[position]
        self.position = position
        state_of_tag = engine.state_of_tags(kept, renamed)
        self.chart = Chart(engine.tables, engine.start, engine.features)
        self.chart.extend(sentence.emissions, position, sentence.affinities, looks_ahead=False)
        tag_prior = self.chart.next_tags()
        emission = np.zeros(len(tag_prior))
        emission[entry.tags] = entry.probabilities
        if renamed:  # a named 'raced' is as likely in any relative as in the main subject's
            emission = emission[engine.renamed_tags(renamed)]
        prior, joint = (
            np.bincount(state_of_tag, weights, len(engine.states)).astype(float, copy=False)
            for weights in (tag_prior, tag_prior * emission)
        )
        # A state that the word rules out keeps a trace, in case lexical support is weakened.
        traced = (joint == 0) & (prior > 0)
        traced[OTHERS] = False
        emission[traced[state_of_tag]] = _TRACE
        self.states = np.flatnonzero(traced | (joint > 0))
        """The state of each lane."""
        lanes = np.minimum(np.searchsorted(self.states, state_of_tag), len(self.states) - 1)
        self.chart.split(lanes, emission)

        self.subject = sentence.subject_before(position)
        self.subject_noun = sentence.tokens[self.subject].lower() if self.subject >= 0 else ""
        noun = sentence.entries[self.subject].noun if self.subject >= 0 else NO_NOUN
        self.arguments = Arguments(entry.word, entry.verb, noun)
        share, self.role_origin = engine.supports.normed_share(entry.verb, self.subject_noun)
        is_paper = engine.settings.is_paper
        if is_paper:
            self.arguments = self.arguments._replace(subject=NO_NOUN)  # its roles come from ratings
            self.role_origin = "left neutral" if share is None else self.role_origin
        self.supports = engine.supports.at_verb(self.arguments, share, prior, joint, is_paper)


class Sentence:
    """The tokens read so far. `followed[a][t]` is the site of ambiguity a at token t, if any."""

    def __init__(self, engine: Engine) -> None:
        self.engine, self._smoothing = engine, engine.lexicon.smoothing
        self.tokens: list[str] = []
        self.entries: list[Entry] = []
        self.emissions, self.affinities = _NO_EMISSIONS, NO_AFFINITIES
        self.chart = Chart(engine.tables, engine.openings, engine.features)
        """The chart that leads: this one, then the site's that took over from it."""
        self.opening = self.chart
        self.sites: list[Site] = []
        self.followed: list[list[Site | None]] = [[] for _ in engine.settings.ambiguities]

    def extend(self, tokens: Sequence[str], named: int | None = None) -> None:
        """Read on. `named` is the token to track, in place of the one that would be found."""
        engine, start = self.engine, len(self.tokens)
        for token in tokens:
            self.entries.append(engine.lexicon.entry(token, self.tokens))
            self.tokens.append(token)
        self.emissions = emissions_of(self.entries)
        self.affinities = engine.affinities(self.entries)
        current = [sites[-1] if sites else None for sites in self.followed]
        # A site takes over from the opening chart, which therefore pauses at each possible verb.
        for position in range(start, len(self.tokens)):
            if position == self.chart.length:
                self._read_on(current)
            if position == named and self.chart.steps[position] > 0:
                self._open_named(position, current)
            elif named is None and self.entries[position].may_be_verb:
                self._open_found(position, current)
            for sites, followed in zip(self.followed, current, strict=True):
                sites.append(followed)
        for site in self.sites:
            self._finish(site)

    def _finish(self, site: Site) -> None:
        if site.chart.length < len(self.tokens):
            site.chart.extend(self.emissions, len(self.tokens), self.affinities)

    def _is_mistaken(self, site: Site, token: int, ambiguity: int) -> bool:
        """Whether, by this token, the ambiguity had better follow another verb."""
        self._finish(site)
        void, own = site.chart.shares[token] @ self.engine.fates[ambiguity][site.states]
        return bool(void > 0.5 or own < self._smoothing.abandoned_verb)

    def _read_on(self, current: list[Site | None]) -> None:
        pairs = zip(self.engine.settings.ambiguities, current, strict=True)
        leaders = [site for ambiguity, site in pairs if ambiguity.is_about_attachment]
        if all(leaders) and leaders[0]:
            self._finish(leaders[0])
            self.chart = leaders[0].chart
        else:
            ahead = range(self.chart.length, len(self.tokens))
            verb = next((token for token in ahead if self.entries[token].may_be_verb), ahead[-1])
            self.chart.extend(self.emissions, verb + 1, self.affinities)

    def _triggered(self, position: int) -> list[bool]:
        """For each ambiguity, whether this token is likely to be a verb of its kind."""
        beliefs = (self.chart.beliefs[position] @ self.engine.triggers).tolist()
        return [belief > self._smoothing.likely_verb for belief in beliefs]

    def _open_found(self, position: int, current: list[Site | None]) -> None:
        is_likely = self._triggered(position)
        if not any(is_likely):
            return
        follows_auxiliary = any(entry.is_auxiliary for entry in self.entries[:position][-3:])
        if follows_auxiliary and self.verb_belief(position) < self._smoothing.sure_verb:
            return
        takers = [
            number
            for number, site in enumerate(current)
            if is_likely[number] and (site is None or self._is_mistaken(site, position, number))
        ]
        self._open(position, takers, {}, current)

    def _open_named(self, position: int, current: list[Site | None]) -> None:
        renamings = [ambiguity.if_named for ambiguity in self.engine.settings.ambiguities]
        is_possible = self._triggered(position)
        for first, renamed in enumerate(renamings):
            if renamings.index(renamed) == first:
                alike = [i for i, other in enumerate(renamings) if other == renamed]
                self._open(
                    position, [i for i in alike if renamed or is_possible[i]], renamed, current
                )

    def _open(
        self,
        position: int,
        takers: list[int],
        renamed: Mapping[str, str],
        current: list[Site | None],
    ) -> None:
        if takers:
            ambiguities = self.engine.settings.ambiguities
            site = Site(
                self, position, {a for i in takers for a in ambiguities[i].attachments}, renamed
            )
            self.sites.append(site)
            for number in takers:
                current[number] = site

    def verb_belief(self, tokens: int | slice) -> Floats:
        """That a token, or each of these, is a verb and no auxiliary."""
        return np.asarray(self.chart.beliefs[tokens, : len(ATTACHMENTS)].sum(axis=-1))

    def subject_before(self, verb: int) -> int:
        """The last word that looked like the head of this verb's subject, or -1."""
        beliefs = self.chart.beliefs
        feature = SUBJECT_FEATURE[ATTACHMENTS[beliefs[verb, : len(ATTACHMENTS)].argmax()]]
        return head_of(beliefs, verb, feature, self._smoothing.likely_subject)

    def fitted_emissions(self) -> Emissions:
        """The emissions as the parser weighed them, each verb's by its fit with its subject."""
        beliefs, entries = self.chart.beliefs, enumerate(self.entries)
        fits = [tag_fits(self.affinities, beliefs, token, entry.tags) for token, entry in entries]
        fitted = self.emissions.probabilities * np.concatenate([_NO_PROBABILITIES, *fits])
        return self.emissions._replace(probabilities=fitted)

    def objects_after(self, verb: int) -> list[tuple[int, int]]:
        """Each noun that in turn heads the noun phrase right after the verb, with its token."""
        found: list[tuple[int, int]] = []
        awaits_noun = True
        for token, belief in enumerate(self.chart.beliefs[verb + 1 :].tolist(), verb + 1):
            if belief[IS_NOUN] > 0.5:
                found.append((token, self.entries[token].noun))
                awaits_noun = False
            elif belief[IS_GENITIVE] > 0.5:
                awaits_noun = True
            elif not (awaits_noun and belief[IS_BEFORE_NOUN] + belief[IS_NOUN] > 0.5):
                break
        return [(token, noun) for token, noun in found if noun >= 0]


def emissions_of(entries: Sequence[Entry]) -> Emissions:
    return Emissions(
        np.array([0, *accumulate(len(entry.tags) for entry in entries)]),
        np.concatenate([_NO_TAGS, *(entry.tags for entry in entries)]),
        np.concatenate([_NO_PROBABILITIES, *(entry.probabilities for entry in entries)]),
    )
