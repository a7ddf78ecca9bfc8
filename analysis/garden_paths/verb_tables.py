"""What the lexicon holds about verbs and their roles, as tables."""

from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import betaincinv

from ...data.errors import LexpectError
from ...data.files.text import normalise
from ...data.treebanks.frames import FORMS, FRAMES, ROLES
from ...data.treebanks.lexicon_file import VERB_CLASSES
from ...inference.reading.token_columns import INTERVAL
from ...models.networks.supports import SupportModel
from ...models.syntax.roles import AGENT, PATIENT
from ...models.syntax.verb_frames import ACTIVE, PARTICIPLE, PASSIVE, PAST

_FILLERS_SHOWN = 8


def role_columns(
    supports: SupportModel, verbs: Sequence[str], nouns: Sequence[str]
) -> dict[str, Any]:
    """For each pair: `p_agent`, each role's fit in bits, the pair's tokens, and a note."""
    pairs = list(zip(verbs, nouns, strict=True))
    rows = {pair: _role_row(supports, *pair) for pair in dict.fromkeys(pairs)}
    names = [
        "p_agent",
        "agent_fit_bits",
        "patient_fit_bits",
        "agent_tokens",
        "patient_tokens",
        "note",
    ]
    frame = pd.DataFrame([rows[pair] for pair in pairs], columns=names)
    return {name: column.to_numpy() for name, column in frame.items()}


def _role_row(supports: SupportModel, verb_text: str, noun_text: str) -> tuple[Any, ...]:
    if not (verb_text and noun_text):
        return (*[np.nan] * 5, "the verb or the noun is empty")
    roles, name = supports.roles, normalise(noun_text).split()[-1]
    verb = supports.lexicon.verb_id(normalise(verb_text).split()[0])
    noun = supports.lexicon.noun_id(name)
    is_known = not supports.lexicon.counts.nouns[noun].startswith("<")
    bits, tokens = np.log2(roles.lift(verb, noun)), roles.pair_tokens(verb, noun)
    normed, origin = supports.normed_share(verb, name.lower())
    notes = {
        "the verb is not in the lexicon, so rare verbs stand in for it": not verb,
        "the noun is not in the lexicon, so rare nouns of its spelling stand in": not is_known,
        f"origin of p_agent: {origin}": normed is not None,
    }
    return (
        roles.p_agent(verb, noun) if normed is None else normed,
        *bits[[AGENT, PATIENT]],
        *tokens[[AGENT, PATIENT]] * (verb > 0 and is_known),
        "; ".join(note for note, applies in notes.items() if applies),
    )


def verb_table(supports: SupportModel, names: Sequence[str]) -> pd.DataFrame:
    """Each verb's tenses, frames and commonest role fillers."""
    rows = [row for name in names for row in _verb_rows(supports, name)]
    columns = ["verb", "kind", "name", "count", "probability", "tokens", "origin"]
    frame = pd.DataFrame(rows, columns=columns)
    tokens, mean = frame.pop("tokens").where(frame["origin"] == "counted"), frame["probability"]
    shapes = (np.maximum(share * tokens, 0.5) for share in (mean, 1 - mean))
    tail = (1 - INTERVAL) / 2
    low, high = betaincinv(*(shape.to_numpy() for shape in shapes), [[tail], [1 - tail]])
    frame.insert(5, "low", np.minimum(low, mean))
    frame.insert(6, "high", np.maximum(high, mean))
    return frame


def _verb_rows(supports: SupportModel, name: str) -> Iterator[tuple[Any, ...]]:
    lexicon, counts = supports.lexicon, supports.lexicon.counts
    verb = lexicon.verb_id(normalise(name))
    if not verb:
        raise LexpectError(f"The lexicon has no verb {name[:40]!r}.")
    lemma = counts.verbs[verb]
    tense_origin, frame_origin = supports.lexical_origins(verb)
    words = lexicon.ambiguous_forms(verb)
    totals = lexicon.forms[words][:, [PAST, PARTICIPLE]].sum(axis=1)
    is_usual = totals >= 0.05 * totals.max(initial=0)  # not 'bringed'
    for word, total in zip(words[is_usual], totals[is_usual], strict=True):
        seen = counts.class_counts[word]
        for form, count in (
            (PAST, seen[PAST]),
            (PARTICIPLE, seen[PARTICIPLE] + seen[len(VERB_CLASSES) - 1]),
        ):
            label = f"{counts.words[word]}: {FORMS[form]}"
            yield (
                lemma,
                "tense",
                label,
                count,
                lexicon.forms[word, form] / total,
                total,
                tense_origin,
            )
    for kind, voice in (("active frame", ACTIVE), ("passive frame", PASSIVE)):
        seen, shares = counts.frame_counts[verb, voice], lexicon.frames[verb, voice]
        for i in np.argsort(-shares):
            yield lemma, kind, FRAMES[voice][i], seen[i], shares[i], seen.sum(), frame_origin
    for role, kind in enumerate(ROLES):
        slot = slice(*counts.filler_starts[verb * len(ROLES) + role :][:2])
        seen, nouns = (
            counts.filler_counts[slot],
            [counts.nouns[n] for n in counts.filler_nouns[slot]],
        )
        common = [i for i in np.argsort(-seen, kind="stable") if not nouns[i].startswith("<")]
        for i in common[:_FILLERS_SHOWN]:
            yield lemma, kind, nouns[i], seen[i], seen[i] / seen.sum(), seen.sum(), "counted"
