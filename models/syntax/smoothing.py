"""The constants that turn a lexicon's counts into probabilities. Each lexicon stores its own."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, replace
from typing import Any

from ...data.errors import LexpectError
from ...data.treebanks.lexicon_file import LexiconCounts

# For each active frame: the share at which half its count is put down to error, and its floor.
_NOISE_AND_FLOOR = {
    "intransitive": (0.01, 8e-3),
    "prepositional": (0.02, 2e-3),
    "particle": (0.003, 3e-4),
    "particle_object": (0.003, 3e-4),
    "transitive": (0.02, 1e-3),
    "ditransitive": (0.002, 0.0),
    "that_clause": (0.004, 1e-5),
    "bare_clause": (0.002, 1e-7),
    "particle_clause": (0.005, 1e-7),
    "wh_clause": (0.02, 1e-5),
    "object_clause": (0.03, 1e-7),
    "infinitive": (0.03, 1e-5),
    "object_infinitive": (0.02, 1e-5),
    "object_participle": (0.03, 1e-6),
    "gerund": (0.02, 1e-5),
    "predicative": (0.02, 1e-4),
    "object_predicative": (0.01, 1e-4),
    "reporting": (0.02, 1e-5),
}


def _by_frame(place: int) -> Any:
    return field(default_factory=lambda: {f: pair[place] for f, pair in _NOISE_AND_FLOOR.items()})


@dataclass(frozen=True)
class Smoothing:
    """A constant that a lexicon does not store has its default, so a default never changes.

    A `noise` is the share at which half of a count is put down to error. A `prior` is in tokens.
    """

    # The grammar.
    least_probability: float = 1e-3
    """A rule is dropped if it is rarer than this for its parent,"""
    least_rate: float = 4e-4
    """or than this per sentence,"""
    least_studied_rate: float = 2e-5
    """or than this in clauses with a gap and the constructions that the ambiguities are about,"""
    usual_probability: float = 0.03
    """unless it is this usual for its parent."""
    borrowed_share: float = 0.3
    """The weight of main clauses' openings among those of a sentence with a relative."""
    least_borrowed_subject: float = 1e-3
    least_borrowed_opening: float = 5e-3
    bare_clause_weight: float = 2.0
    """Where a noun could be an object or a clause's subject, gold trees have twice spaCy's odds
    of the clause."""
    opener_share: float = 2e-3
    """Of subordinate clauses, for each opener of several words."""
    rule_factors: Mapping[str, float] = field(default_factory=dict)
    """By a rule's symbols, what its probability is multiplied by before normalising again."""
    skip_probability: float = 1e-9
    """That the reader loses the thread of the main clause, which keeps every prefix possible."""

    # A word's parts of speech.
    content_share: float = 0.8
    """A content word has this share of its tokens in open classes."""
    least_share: float = 3e-3
    """A word's rarer use in a part of speech is put down to the tagger,"""
    least_content_share: float = 3e-4
    least_content_tokens: float = 10.0
    """unless it is a content word's and reaches both of these."""
    least_function_share: float = 0.1
    """The same for a content word's use as a function word, as 'provided' is a preposition."""
    least_number_share: float = 0.02
    """The same for a noun's use as a singular or a plural."""
    rare_tokens: float = 50.0
    spelling_prior: float = 0.5
    """A word with under `rare_tokens` is given this much of what its spelling suggests."""
    least_spelling_share: float = 0.01
    function_prior: float = 0.5
    """Of the usual split between a noun's functions, or an adjective's."""
    adverbial_prior: float = 5.0
    adverbial_noise: float = 0.05
    adverbial_floor: float = 0.01
    """Only a few nouns, such as 'today' and 'miles', stand as adverbs."""
    participle_share: float = 0.9
    """Of adjectives in -ed. Taggers are erratic about 'a tired man'."""
    word_factors: Mapping[str, float] = field(default_factory=dict)
    """By a function word and a class, the share of its count that is no error of the tagger's.
    By a word and one of PLACES, how much likelier it is there than in its whole class."""
    odd_case: float = 0.01
    """The probability of a name in lower case, or of another word capitalised in a sentence."""
    auxiliary_share: float = 0.1
    """A word that is so often an auxiliary is never tracked."""

    # A verb's frames.
    frame_noise: Mapping[str, float] = _by_frame(0)
    frame_floor: Mapping[str, float] = _by_frame(1)
    stray_tokens: float = 0.5
    """One stray count in a rare verb's few tokens is no more believable than in a common verb's."""
    frame_prior: float = 2.0
    typical_noise: float = 0.05
    """Keeps rare frames out of that prior."""
    beneficiary: float = 2e-3
    """The share of any verb's transitive uses that add a beneficiary: 'baked her a cake'."""
    that_per_bare: float = 1 / 40
    that_noise: float = 3e-3
    """A verb that really takes a bare clause also takes one with 'that', at least so often for
    each bare one and for each token."""
    own_omission: float = 0.6
    """Omitting 'that' is partly a matter of genre, so a verb's log odds of it shrink so much."""
    passive_prior: float = 20.0
    passive_excess: float = 10.0
    passive_noise: float = 0.03
    """A frame's share of a verb's passives is within `passive_excess` times what its actives
    suggest, and no more than they suggest where they barely attest it."""

    # A verb's forms.
    bare_participle_trust: float = 0.1
    """Passives with no auxiliary count up to the number with one, and this share beyond."""
    form_prior: float = 0.5
    least_form_share: float = 0.1
    least_past_share: float = 0.05
    least_participle_share: float = 0.02
    least_base_share: float = 0.03
    least_regular_base_share: float = 0.2
    """Under these a word is not that form. The last is for words in -ed."""
    least_variant_share: float = 0.15
    """Of its verb's tokens in the form: 'had forgot' is in old books, but is not the participle."""
    passive_floor: float = 0.03
    passive_floor_noise: float = 0.05
    passive_ceiling: float = 5.0
    passive_ceiling_noise: float = 0.1
    """A word's passive share lies between these multiples of its verb's transitivity."""
    modifier_passiveness: float = 0.0
    """A word's count as a noun's modifier is its count as a passive, times this power of how
    often it is passive and not past."""

    # Thematic fit.
    classes: int = 24
    restarts: int = 3
    iterations: int = 60
    damping: float = 0.6
    """Counts are raised to this, so that 'take place' does not claim a class of its own."""
    least_class_share: float = 2e-3
    slot_prior: float = 5.0
    noun_prior: float = 1.0
    pair_prior: float = 1.0
    """Of the role's usual classes in a slot, of all classes in a noun, and of the classes'
    prediction in a pair."""
    any_filler: float = 0.2
    """The share of a role's fillers that could be any noun. People rate odd pairs less harshly
    than a corpus does, and this much costs about 0.02 bits on held-out gold trees."""
    subject_weight: float = 1.0
    modifier_weight: float = 1.0
    """The powers of a verb's fit with its subject, or with the noun it modifies, where the verb
    is not the tracked one."""
    topical: float = 0.2
    """Where the noun after a verb is not its object, this share of such nouns are still like its
    objects. The parsed corpus gives about twice that, with the parser's own confusions."""

    # Finding the tracked verb.
    likely_verb: float = 0.2
    """A word is tracked once it is this likely to be the verb that an ambiguity is about."""
    sure_verb: float = 0.8
    """After an auxiliary it must surely be a verb: 'was upset' is a whole clause either way."""
    abandoned_verb: float = 0.02
    """A later verb takes over once the readings' attachments are this unlikely for it."""
    likely_subject: float = 0.2
    """A verb's subject is the last word with this share of the best claim to be it."""

    @classmethod
    def of(cls, counts: LexiconCounts) -> Smoothing:
        try:
            return cls(**counts.settings)
        except TypeError as error:
            raise LexpectError(
                "The lexicon was saved by a newer lexpect; upgrade to open it."
            ) from error

    def stored_with(self, counts: LexiconCounts) -> LexiconCounts:
        return replace(counts, settings=asdict(self))

    def for_gold_trees(self) -> Smoothing:
        """Without the corrections for spaCy's errors, so that every count is believed."""
        noises = ("stray_tokens", "that_per_bare", "that_noise", "passive_noise", "adverbial_noise")
        uses = ("", "content_", "function_", "number_", "form_", "past_", "participle_", "base_")
        zeros: dict[str, Any] = dict.fromkeys(
            (*noises, *(f"least_{use}share" for use in uses), "least_content_tokens"), 0.0
        )
        return replace(
            self,
            **zeros,
            frame_noise={},
            rule_factors={},
            word_factors={},
            bare_clause_weight=1.0,
            bare_participle_trust=1.0,
        )
