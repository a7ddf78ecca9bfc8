"""The model of words: which content word comes next.

The writer looks back over the words used so far, the latest first, and repeats each with
    probability sigmoid(repeat . its distance, uses and frequency, the position and their habit).
If none is repeated, a new word w is chosen in proportion to
    frequency(w) * exp(sample_size * sharpness * gain(w) + choice . its links and frequency),
    gain(w) = sum p(w) ln(m / null),   sharpness = 1 + choice . its frequency, position and links.
Either way, m is then updated as in ICE.
"""

from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
from jax import Array
from jax.experimental.sparse import BCSR
from jax.nn import log_sigmoid, log_softmax, one_hot, sigmoid
from numpyro.contrib.control_flow import scan

from ..data.arrays import Indices
from . import word_terms as terms
from .document_weights import WEIGHT_PRIORS, Distributions, sample_documents
from .ice import updated
from .priors import Default, Priors, prior_of
from .word_terms import Lexis

TERMS = {"repeat": terms.REPEAT_TERMS, "choice": terms.CHOICE_TERMS}
TEXT_PRIORS = WEIGHT_PRIORS | {
    "repeat": Default("Normal(0, 2)", "real", "each term of the log odds that a word is repeated"),
    "choice": Default("Normal(0, 1)", "real", "each term beside the gain, in choosing a new word"),
}
_NEVER = -1e30


def word_priors(priors: Priors) -> Distributions:
    found = {name: prior_of(name, priors, TEXT_PRIORS) for name in TEXT_PRIORS}
    return found | {name: found[name].expand([len(TERMS[name])]).to_event(1) for name in TERMS}


class Memory(NamedTuple):
    """What the words so far have left, with a row for each document."""

    m: Array
    """(documents, context words): the expectation."""
    links: Array
    """(NEARBY, documents, vocabulary): each word's links with the last words, the latest first."""
    times: Array
    """(documents, vocabulary): how often each word has been used."""
    distance: Array
    """(documents, vocabulary): how many words ago."""


def look_back(
    memory: Memory, position: Array, commonness: Any, repeat: Array
) -> tuple[Array, Array]:
    """The log probability of repeating each word, and that of repeating none."""
    repeat_terms = terms.repeat_terms(
        terms.doublings(position, jnp),
        terms.habit_step(position, (memory.times > 0).sum(axis=1, keepdims=True), jnp),
        terms.doublings(memory.distance, jnp),
        terms.doublings(memory.times, jnp),
        terms.frequency_step(commonness, jnp),
    )
    odds = terms.REPEAT_BASE + terms.weighted(repeat_terms, repeat)
    passed = jnp.where(memory.times > 0, log_sigmoid(-odds), 0)
    order = jnp.argsort(memory.distance)
    so_far = jnp.take_along_axis(passed, order, -1).cumsum(-1)
    reached = jnp.take_along_axis(so_far, jnp.argsort(order), -1) - passed
    return reached + log_sigmoid(odds), so_far[:, -1:]


def text_model(
    lexis: Lexis,
    lengths: Indices,
    groups: Indices | None = None,
    words: Any = None,
    priors: Priors = None,
) -> None:
    """Documents of these lengths. `words` is (positions, documents); without it they are generated.

    A word is its row in the space. Those past a document's end do not count.
    """
    distributions = word_priors(priors)
    pairs = sample_documents(len(lengths), groups, distributions)
    sample_size, update_weight = jnp.exp(pairs.sum(axis=1))[:, None], sigmoid(pairs[:, 1:])
    repeat, choice = (numpyro.sample(name, distributions[name]) for name in TERMS)

    null, commonness = lexis.null, lexis.commonness()
    table = lexis.vectors.matrix(lexis.vectors.p, len(null))
    with jax.ensure_compile_time_eval():
        by_word, by_context = BCSR.from_scipy_sparse(table), BCSR.from_scipy_sparse(table.T)
    log_frequency = jnp.maximum(jnp.log(lexis.frequency), _NEVER)

    def mean_over_contexts(values: Array) -> Array:
        """sum p(w) values, for every word w."""
        return (by_word @ values.T).T

    def next_word(memory: Memory, position: Array) -> Array:
        gain = mean_over_contexts(jnp.log(memory.m / null))
        own = terms.word_terms(memory.links[0], terms.nearby(list(memory.links[1:])), commonness)
        score = log_frequency + terms.score(sample_size, gain, choice, own, position, jnp)
        repeated, none_repeated = look_back(memory, position, commonness, repeat)
        new = log_softmax(jnp.where(memory.times > 0, _NEVER, score))
        return jnp.where(memory.times > 0, repeated, none_repeated + new)

    def read(memory: Memory, word: Array) -> Memory:
        is_word = one_hot(word, len(commonness), dtype=memory.m.dtype)
        p = (by_context @ is_word.T).T
        entering = (1 - lexis.background) * p + lexis.background * null
        link = mean_over_contexts(lexis.raised(p / null, jnp)) / lexis.typical_link
        return Memory(
            updated(memory.m, entering, update_weight),  # type: ignore[arg-type]
            jnp.concatenate([link[None], memory.links[:-1]]),
            memory.times + is_word,
            jnp.where(is_word, 1, memory.distance + 1),
        )

    def step(memory: Memory, place: tuple[Array, Array | None]) -> tuple[Memory, None]:
        position, observed = place
        choices = dist.Categorical(logits=next_word(memory, position)).mask(position < lengths)
        return read(memory, numpyro.sample("words", choices.to_event(1), obs=observed)), None

    m, unused = jnp.tile(null, (len(lengths), 1)), jnp.zeros((len(lengths), len(commonness)))
    blank = Memory(m, jnp.stack([unused] * terms.NEARBY), unused, unused + 1)
    scan(step, blank, (np.arange(lengths.max()), words))
