"""Parsing one sentence, and finding without look-ahead the verb that each ambiguity follows."""

from collections.abc import Mapping, Sequence
from itertools import accumulate

import numpy as np
from numpy.typing import NDArray

from ..data.arrays import Floats
from ..data.frames import ATTACHMENTS
from ..models.lexicon import Entry
from ..models.roles import PERSON, PERSONS
from ..models.supports import LEAST_SUPPORT, Arguments
from .chart import Chart, Emissions
from .engine import (
    IS_BEFORE_NOUN,
    IS_GENITIVE,
    IS_MAIN_SUBJECT,
    IS_NAME,
    IS_NOUN,
    IS_SUBJECT,
    Engine,
)

_LIKELY_VERB = 0.2
"""A word is tracked once it is this likely to be the verb that an ambiguity is about."""
_SURE_VERB = 0.8
"""After an auxiliary it must surely be a verb: 'was upset' is a whole clause either way."""
_ON_MAIN_SUBJECT = [ATTACHMENTS.index(name) for name in ("main", "relative", "subject")]
_TRACE = 1e-40
_NO_TAGS, _NO_PROBABILITIES = np.empty(0, np.uint32), np.empty(0)


class Site:
    """A tracked verb, with a chart that has a lane for each state it can be in."""

    def __init__(
        self, sentence: "Sentence", position: int, kept: set[str], renamed: Mapping[str, str]
    ) -> None:
        engine, entry = sentence.engine, sentence.entries[position]
        self.position = position
        state_of_tag = engine.state_of_tags(kept, renamed)
        self.chart = Chart(engine.tables, engine.start, engine.features)
        self.chart.extend(_emissions(sentence.entries[:position]), position)
        tag_prior = self.chart.next_tags()
        emission = np.zeros(len(tag_prior))
        emission[entry.tags] = entry.probabilities
        prior = np.bincount(state_of_tag, tag_prior, len(engine.states))
        joint = np.bincount(state_of_tag, tag_prior * emission, len(engine.states))
        # A state that the word rules out keeps a trace, in case lexical support is weakened.
        traced = (joint == 0) & (prior > 0)
        traced[-2:] = False
        emission[traced[state_of_tag]] = _TRACE
        self._emission = np.flatnonzero(emission).astype(np.uint32), emission[emission > 0]
        self.states = np.flatnonzero(traced | (joint > 0))
        """The state of each lane."""
        lanes = np.minimum(np.searchsorted(self.states, state_of_tag), len(self.states) - 1)
        self.chart.split(lanes)
        self.show(sentence.entries)

        self.subject = sentence.subject_before(position)
        self.subject_noun = sentence.tokens[self.subject].lower() if self.subject >= 0 else ""
        forms = engine.lexicon.forms[entry.word]
        verb = int(engine.lexicon.counts.word_verbs[entry.word, forms.argmax()])
        self.arguments = Arguments(entry.word, verb, sentence.noun_at(self.subject))
        share, self.role_origin = engine.supports.normed_share(verb, self.subject_noun)
        self.prior = prior / prior.sum()
        self.lexical: Floats = joint / np.maximum(prior, 1e-300)
        self.lexical /= self.lexical.max()
        if engine.settings.is_paper:
            self.arguments = self.arguments._replace(subject=-1)  # its roles come from ratings
            self.role_origin = "left neutral" if share is None else self.role_origin
            self.prior, self.lexical = engine.supports.paper_supports(
                self.arguments, self.prior, self.lexical
            )
        self.lexical = np.maximum(self.lexical, LEAST_SUPPORT)
        self.thematic = engine.supports.subject_fit(
            self.arguments, share, self.prior * self.lexical
        )

    def show(self, entries: Sequence[Entry]) -> None:
        """Give it the sentence's tokens, for `read`."""
        tags, probabilities = self._emission
        shown = list(entries)
        shown[self.position] = shown[self.position]._replace(tags=tags, probabilities=probabilities)
        self._shown = _emissions(shown)

    def read(self, tokens: int) -> None:
        if self.chart.length < tokens:
            self.chart.extend(self._shown, tokens)

    def is_mistaken(self, token: int, is_followed: NDArray[np.bool_]) -> bool:
        """Whether, by this token, the word is likelier to be in a state that is not followed."""
        self.read(len(self._shown.starts) - 1)
        return bool(self.chart.shares[token] @ is_followed[self.states] < 0.5)


class Sentence:
    """The tokens read so far. `followed[a][t]` is the site of ambiguity a at token t, if any."""

    def __init__(self, engine: Engine) -> None:
        self.engine = engine
        self.tokens: list[str] = []
        self.entries: list[Entry] = []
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
        emissions = _emissions(self.entries)
        current = [sites[-1] if sites else None for sites in self.followed]
        for site in self.sites:
            site.show(self.entries)
        # A site takes over from the opening chart, which therefore pauses at each possible verb.
        for position in range(start, len(self.tokens)):
            if position == self.chart.length:
                self._read_on(emissions, current)
            if position == named and self.chart.steps[position] > 0:
                self._open_named(position, current)
            elif named is None and self.entries[position].may_be_verb:
                self._open_found(position, current)
            for sites, followed in zip(self.followed, current, strict=True):
                sites.append(followed)
        for site in self.sites:
            site.read(len(self.tokens))

    def _read_on(self, emissions: Emissions, current: list[Site | None]) -> None:
        pairs = zip(self.engine.settings.ambiguities, current, strict=True)
        leaders = [site for ambiguity, site in pairs if ambiguity.is_about_attachment]
        if all(leaders) and leaders[0]:
            leaders[0].read(len(self.tokens))
            self.chart = leaders[0].chart
        else:
            ahead = range(self.chart.length, len(self.tokens))
            verb = next((token for token in ahead if self.entries[token].may_be_verb), ahead[-1])
            self.chart.extend(emissions, verb + 1)

    def _open_found(self, position: int, current: list[Site | None]) -> None:
        follows_auxiliary = any(entry.is_auxiliary for entry in self.entries[:position][-3:])
        if follows_auxiliary and self.verb_belief(position) < _SURE_VERB:
            return
        is_likely = self.chart.beliefs[position] @ self.engine.triggers > _LIKELY_VERB
        takers = [
            number
            for number, site in enumerate(current)
            if is_likely[number]
            and (site is None or site.is_mistaken(position, self.engine.follows[number]))
        ]
        self._open(position, takers, {}, current)

    def _open_named(self, position: int, current: list[Site | None]) -> None:
        renamings = [ambiguity.if_named for ambiguity in self.engine.settings.ambiguities]
        is_possible = self.chart.beliefs[position] @ self.engine.triggers > _LIKELY_VERB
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
        is_main = beliefs[verb, _ON_MAIN_SUBJECT].sum() > 0.5 * self.verb_belief(verb)
        scores = beliefs[:verb, IS_MAIN_SUBJECT if is_main else IS_SUBJECT].tolist()
        if not is_main and beliefs[verb, ATTACHMENTS.index("modifier")] > _LIKELY_VERB:
            scores = beliefs[:verb, [IS_NOUN, IS_NAME]].sum(axis=1).tolist()
        least = max(0.2 * max(scores, default=0), 1e-6)
        return next((t for t in reversed(range(verb)) if scores[t] >= least), -1)

    def objects_after(self, verb: int) -> list[tuple[int, int]]:
        """Each noun that in turn heads the noun phrase right after the verb, with its token."""
        found: list[tuple[int, int]] = []
        awaits_noun = True
        for token, belief in enumerate(self.chart.beliefs[verb + 1 :].tolist(), verb + 1):
            if belief[IS_NOUN] + belief[IS_NAME] > 0.5:
                found.append((token, self.noun_at(token)))
                awaits_noun = False
            elif belief[IS_GENITIVE] > 0.5:
                awaits_noun = True
            elif not (awaits_noun and belief[IS_BEFORE_NOUN] + belief[IS_NOUN] > 0.5):
                break
        return [(token, noun) for token, noun in found if noun >= 0]

    def noun_at(self, token: int) -> int:
        """The role model's noun for a token; -1 for 'it' and others that could be anything."""
        if token < 0:
            return -1
        roles, entry, text = (
            self.engine.supports.roles,
            self.entries[token],
            self.tokens[token].lower(),
        )
        belief = self.chart.beliefs[token]
        if text in PERSONS or belief[IS_NAME] > 0.5:
            return roles.noun_id(PERSON)
        return (
            roles.noun_id(text, entry.word if entry.is_known else None)
            if belief[IS_NOUN] > 0.1
            else -1
        )


def _emissions(entries: Sequence[Entry]) -> Emissions:
    return Emissions(
        np.array([0, *accumulate(len(entry.tags) for entry in entries)]),
        np.concatenate([_NO_TAGS, *(entry.tags for entry in entries)]),
        np.concatenate([_NO_PROBABILITIES, *(entry.probabilities for entry in entries)]),
    )
