"""What each source of knowledge says about each attachment and frame of a tracked verb."""

import zlib
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ...data.arrays import Floats
from ...data.errors import notice
from ...data.treebanks.frames import FRAMES, OBJECT_FRAMES, ROLES, SUBJECT_ROLE
from ..syntax.lexicon import Lexicon
from ..syntax.norms import Norms, VerbNorm
from ..syntax.roles import PATIENT, RECIPIENT, RoleModel
from ..syntax.verb_frames import ACTIVE, PARTICIPLE, PASSIVE, PAST, transitivity
from .ambiguities import NOT_A_VERB, OTHER_VERB, State

PAPER_SYNTACTIC_RATIO = 2.4
"""Reconstructed. The paper's text puts it under 4.1; 'found' stays under 5 only below 2.42."""
LEAST_SUPPORT = 1e-14
"""What a source gives a state that it rules out, so that ratios stay finite."""
_RULED_OUT = 1e4
"""With the grammar's odds beyond this, there is no relative reading to give the paper's odds."""
_LEAST_SHAPE = 0.5
"""Jeffreys' prior: the evidence that a count of nothing stands for."""
OTHER_STATES = (OTHER_VERB, NOT_A_VERB)
"""They end every list of states."""
VERBAL, OTHERS = slice(-len(OTHER_STATES)), slice(-len(OTHER_STATES), None)


class Supports(NamedTuple):
    """Each is [state, ...batch]."""

    prior: Floats
    """The grammar's P(attachment, frame), given the words before the verb."""
    words: Floats
    """The likelihood of the words after the verb, over its maximum."""
    lexical: Floats
    thematic: Floats


class Arguments(NamedTuple):
    """A verb with its subject and the noun after it, as ids; -1 where there is none."""

    word: int
    verb: int
    subject: int
    object: int = -1


class SupportModel:
    """The sources' values over `states`."""

    def __init__(
        self, states: Sequence[State], lexicon: Lexicon, roles: RoleModel, norms: Norms
    ) -> None:
        self.states, self.lexicon, self.roles = states, lexicon, roles
        verbal = states[VERBAL]
        self._attachment = np.array([attachment for attachment, _ in verbal])
        self._frame = np.array([FRAMES.index(frame) for _, frame in verbal], np.intp)
        self._role = np.array([ROLES.index(SUBJECT_ROLE[frame]) for _, frame in verbal], np.intp)
        self._is_passive = self._frame >= PASSIVE.start
        frames = np.array([frame for _, frame in states])
        self._has_object = np.isin(frames, (*OBJECT_FRAMES, "passive_ditransitive"))
        self._object_role = np.where(frames == "ditransitive", RECIPIENT, PATIENT)
        self._agent_shares = {
            (lexicon.verb_id(verb), self.noun_key(noun)): share
            for (verb, noun), share in norms.agent_shares.items()
        }
        _notice_strange_words(norms, lexicon)
        self._normed = {lexicon.verb_id(name): norm for name, norm in norms.verbs.items()}

    def noun_key(self, noun: str) -> str:
        """A noun's lemma where the lexicon has one."""
        word = self.lexicon.word_ids.get(noun)
        lemma = -1 if word is None else self.lexicon.counts.word_nouns[word]
        return noun if lemma < 0 else self.lexicon.counts.nouns[lemma]

    def lexical_origins(self, verb: int) -> tuple[str, str]:
        """Where the verb's tense and its frames come from: counted, published or norms."""
        norm = self._normed.get(verb, VerbNorm())
        has_values = norm.past is not None, bool(norm.frame_shares)
        tense, frames = (norm.origin if given else "counted" for given in has_values)
        return tense, frames

    def normed_share(self, verb: int, noun: str) -> tuple[float | None, str]:
        """The norms' P(agent | verb, noun), if they have one, and where the value is from."""
        return self._agent_shares.get((verb, self.noun_key(noun)), (None, "counted"))

    def at_verb(
        self,
        arguments: Arguments,
        share: float | None,
        prior: Floats,
        joint: Floats,
        is_paper: bool,
    ) -> Supports:
        """The supports when the verb has just been read. The parser gives P(state | the words
        before) as `prior`, and P(state, verb | those words) as `joint`. `share` is the norms'."""
        lexical: Floats = joint / np.maximum(prior, 1e-300)
        prior, lexical = prior / prior.sum(), lexical / lexical.max()
        if is_paper:
            prior, lexical = self._paper_supports(arguments, prior, lexical)
        lexical = np.maximum(lexical, LEAST_SUPPORT)
        thematic = self._subject_fit(arguments, share, prior * lexical)
        return Supports(prior, np.ones_like(prior), lexical, thematic)

    def _subject_fit(self, arguments: Arguments, share: float | None, belief: Floats) -> Floats:
        """P(role | verb, noun) / P(role | verb) for the subject's role in each state, up to a
        constant; or else the norm's `share` for agents and the rest for the others."""
        if share is not None:
            by_role = np.array([share, share, 1 - share, 1 - share])
        elif arguments.subject >= 0:
            by_role = self.roles.lift(arguments.verb, arguments.subject)
        else:
            by_role = np.ones(len(ROLES))
        return _with_neutral_others(by_role[self._role], belief)

    def object_fit(self, arguments: Arguments) -> Floats:
        """How much likelier the noun after the verb is as this verb's object than as any verb's."""
        fit = self.roles.object_fit(arguments.verb, arguments.object)
        topical = 1 + self.roles.smoothing.topical * (fit[PATIENT] - 1)
        return np.where(self._has_object, fit[self._object_role], topical)

    def paper_odds(self, prior: Floats) -> Floats:
        """The prior, [..., state], with the relative raised to the paper's syntactic ratio."""
        main, relative = (np.flatnonzero(self._attachment == a) for a in ("main", "relative"))
        for_main, for_relative = (
            prior[..., a].sum(axis=-1, keepdims=True) for a in (main, relative)
        )
        odds = for_main / np.maximum(for_relative, 1e-300)
        raised = prior.copy()
        is_open = (odds > PAPER_SYNTACTIC_RATIO) & (odds < _RULED_OUT)
        raised[..., relative] *= np.where(is_open, odds / PAPER_SYNTACTIC_RATIO, 1)
        return np.asarray(raised / np.maximum(raised.sum(axis=-1, keepdims=True), 1e-300))

    def _paper_supports(
        self, arguments: Arguments, prior: Floats, lexical: Floats
    ) -> tuple[Floats, Floats]:
        """The prior and lexical support as in the paper: P(past) for an active reading, and
        P(participle) P(transitive) for a passive one. Frames are the verb's own."""
        frames = self.lexicon.frames[arguments.verb]
        past, participle = self.lexicon.forms[arguments.word, [PAST, PARTICIPLE]]
        tense = participle / (past + participle) if past + participle else 0.0
        support = np.where(self._is_passive, tense * transitivity(frames), 1 - tense)
        belief = prior * lexical / (prior @ lexical)
        verbal = self.paper_odds(prior)[VERBAL]
        same = (self._attachment[:, None] == self._attachment) & (
            self._is_passive[:, None] == self._is_passive
        )
        own = frames[self._frame] * (verbal > 0)
        verbal = (same @ verbal) * own / np.maximum(same @ own, 1e-300)
        verbal *= belief[VERBAL].sum() / max(verbal.sum(), 1e-300)
        prior = np.append(verbal, belief[OTHERS])
        return prior, _with_neutral_others(support * (lexical[VERBAL] > 0), prior)

    def draw_factors(
        self, arguments: Arguments, is_normed: bool, draws: int, seed: int
    ) -> tuple[Floats, Floats]:
        """[state, draw]: lexical and thematic values drawn from the counts' Dirichlet posteriors,
        over their means. Norms are taken as exact."""
        word, verb, subject, noun = arguments
        # Seeding by the word makes a row independent of what else is in the table.
        random = np.random.default_rng([seed, zlib.crc32(self.lexicon.counts.words[word].encode())])

        def gamma(counts: Floats) -> Floats:
            shape = np.maximum(counts, _LEAST_SHAPE)[:, None]
            return np.asarray(random.gamma(shape, size=(len(counts), draws)) / shape)

        tense_origin, frame_origin = self.lexical_origins(verb)
        lexical, thematic = np.ones((2, len(self.states), draws))
        if tense_origin == "counted":
            forms = self.lexicon.forms[word] / self.lexicon.counts.word_types[word]
            voices = gamma(np.array([forms[PAST] or forms.max(), forms[PARTICIPLE]]))
            lexical[VERBAL] *= voices[self._is_passive.astype(int)]
        if frame_origin == "counted":
            factors = []
            for voice in (ACTIVE, PASSIVE):
                mean = self.lexicon.frames[verb, voice]
                tokens = self.lexicon.counts.frame_counts[verb, voice].sum() * (verb > 0)
                drawn = gamma(mean * tokens)
                factors.append(drawn / (mean @ drawn))
            lexical[VERBAL] *= np.vstack(factors)[self._frame]
        if subject >= 0 and not is_normed:
            thematic[VERBAL] = gamma(self.roles.evidence(verb, subject))[self._role]
        if noun >= 0:
            by_role = gamma(self.roles.evidence(verb, noun))
            thematic[self._has_object] *= by_role[self._object_role[self._has_object]]
        return lexical, thematic


def _notice_strange_words(norms: Norms, lexicon: Lexicon) -> None:
    """A rating of a rare word still applies, but that of a misspelt one never will."""
    pairs = [pair for pair, (_, origin) in norms.agent_shares.items() if origin == "norms"]
    strange = {verb for verb, _ in pairs if not lexicon.verb_id(verb)}
    strange |= {noun for _, noun in pairs if noun not in lexicon.word_ids}
    if strange:
        notice(f"Check the spelling of these words in the norms: {', '.join(sorted(strange)[:8])}")


def _with_neutral_others(verbal: Floats, belief: Floats) -> Floats:
    """The `other` states get the verbal states' mean, so that they neither gain nor lose."""
    mass = belief[VERBAL].sum()
    mean = belief[VERBAL] @ verbal / mass if mass > 0 else 1.0
    return np.append(verbal, [min(mean, verbal.max(initial=0)) or 1.0] * len(OTHER_STATES))
