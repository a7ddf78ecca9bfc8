"""A language model as a source: how well it predicts the words after the verb, once the verb is
reworded so that it has one reading only."""

from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...data.arrays import Floats, Indices
from ...data.files.atomic import PathLike
from ...data.progress import Progress, silent
from ...models.networks.ambiguities import AS_WRITTEN
from ...models.networks.supports import LEAST_SUPPORT, Supports
from .language_model import Text, load_language_model
from .sentences import Parsed

if TYPE_CHECKING:
    from ...models.networks.declaration import Layout

LM_SURPRISAL = "lm_surprisal_bits"
_IN_DOUBT = 1e-4
"""The model is not asked about a reading that is nearer than this to 0 or 1."""
_FIRST_HEARD = 2
"""The word next to the verb mostly shows the verb's frame bias, which is the lexicon's to give."""


class Place(NamedTuple):
    """Where a token stands."""

    sentence: Text
    word: int


class _Question(NamedTuple):
    rows: slice
    words: Indices
    """For each row, how many of the scored words it has reached."""
    is_heard: NDArray[np.bool_]
    """For each scored word."""
    texts: list[Text]
    """For each wording. They all end in the scored words."""


def lm_surprisals(
    name: PathLike, passages: Sequence[Sequence[str]], progress: Progress = silent
) -> Floats:
    """Bits for each word of the passages, given the passage so far; 0 for an empty one."""
    texts = [tuple(filter(None, words)) for words in passages]
    found = load_language_model(name).surprisals(texts, progress=progress)
    is_word = np.array([word != "" for words in passages for word in words], bool)
    bits = np.zeros(len(is_word))
    bits[is_word] = np.concatenate([np.empty(0), *found])
    return bits


def token_places(parsed: Parsed) -> list[Place]:
    places = []
    for typed, sizes in zip(parsed.typed, parsed.sizes, strict=True):
        sentence = tuple(filter(None, typed))
        words = np.cumsum(list(map(bool, typed))) - 1
        places += [Place(sentence, word) for word in np.repeat(words, sizes).tolist()]
    return places


def lm_support(
    name: PathLike,
    layout: "Layout",
    supports: Supports,
    verbs: Iterable[slice],
    places: Sequence[Place],
) -> Floats:
    """[state, row]: the likelihood of the heard words under each state's wording, over the best.

    `verbs` has each verb's rows. Which words are heard rests on the other supports and
    not on the network, so that these tables are the same under any inhibition or edit.
    """
    wording_of = [layout.ambiguity.wording(state) for state in layout.states]
    wordings = list(dict.fromkeys(wording_of))
    belief = np.prod(supports, axis=0)
    belief /= belief.sum(axis=0)
    first, second, _ = layout.members.values()
    is_ambiguous = np.minimum(belief[first].sum(axis=0), belief[second].sum(axis=0)) > _IN_DOUBT
    reworded = belief[[state for state in second if wording_of[state] != AS_WRITTEN]].sum(axis=0)
    is_in_doubt = abs(reworded - 0.5) < 0.5 - _IN_DOUBT
    questions = [
        question
        for rows in verbs
        if is_ambiguous[rows.start] and (question := _question(rows, places, is_in_doubt, wordings))
    ]
    texts = [text for question in questions for text in question.texts]
    firsts = [len(text) - len(each.is_heard) for each in questions for text in each.texts]
    answers = iter(load_language_model(name).surprisals(texts, firsts))
    support = np.ones((len(wordings), belief.shape[1]))
    for rows, words, is_heard, _ in questions:
        heard = [next(answers) * is_heard for _ in wordings]
        bits = np.cumsum(np.pad(heard, [(0, 0), (1, 0)]), axis=1)[:, words]
        support[:, rows] = np.maximum(np.exp2(bits.min(axis=0) - bits), LEAST_SUPPORT)
    return support[list(map(wordings.index, wording_of))]


def _question(
    rows: slice, places: Sequence[Place], is_in_doubt: NDArray[np.bool_], wordings: list[str]
) -> _Question | None:
    sentence, verb = places[rows.start]
    word_of_row = np.array([place.word for place in places[rows]])
    scored = np.arange(verb + _FIRST_HEARD, word_of_row[-1] + 1)
    is_heard = is_in_doubt[rows][np.searchsorted(word_of_row, scored) - 1]
    # Punctuation after the verb leaves no room for another wording.
    if not (is_heard.any() and (sentence[verb][-1] + sentence[verb + 1][0]).isalnum()):
        return None
    is_heard = np.trim_zeros(is_heard, "b")
    after = sentence[verb + 1 : scored[len(is_heard) - 1] + 1]
    return _Question(
        rows,
        np.clip(word_of_row - scored[0] + 1, 0, len(is_heard)),
        is_heard,
        [(*sentence[:verb], *each.format(sentence[verb]).split(), *after) for each in wordings],
    )
