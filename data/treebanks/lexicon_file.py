"""The counts behind a lexicon and its grammar, as arrays and as a stored file."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import LexpectError
from ..files.archive import BUNDLED, open_archive, pack_strings, save_archive, unpack_strings
from ..files.atomic import PathLike
from ..stimuli.sentence_tokens import signature
from .frames import FORMS, FRAMES, ROLES

FORMAT = 2
"""Format 1 has no settings."""
BUNDLED_LEXICON = BUNDLED / "english.lexicon"
REDUCED = "Verb.reduced"
"""Passives with no auxiliary are counted apart, since parsers mistake past tenses for them."""
VERB_CLASSES = (*(f"Verb.{form}" for form in FORMS), REDUCED)
UNKNOWN = "<*>"
"""The signature of last resort, and the verb and noun that stand for all rare ones."""
Counts = NDArray[np.float32]
Ids = NDArray[np.int32]


@dataclass(frozen=True)
class LexiconCounts:
    """Rare words are pooled under their signatures, and rare verbs under verb 0."""

    words: list[str]
    classes: list[str]
    """Word classes, starting with VERB_CLASSES."""
    verbs: list[str]
    nouns: list[str]
    rules: list[str]
    """Each rule's symbols, parent first, joined by spaces."""
    rule_counts: Counts
    class_counts: Counts
    """[word, class]"""
    word_types: Counts
    """[word]: how many different words it stands for."""
    word_signatures: Ids
    """[word]: the entry that pools the rare words spelt like it."""
    word_verbs: Ids
    """[word, form]: the verb of which it is that form."""
    word_nouns: Ids
    """[word]: the noun of which it is a form, or -1."""
    frame_counts: Counts
    """[verb, frame]"""
    filler_starts: Ids
    """Slot `verb * len(ROLES) + role` has the fillers from here to the next slot's start."""
    filler_nouns: Ids
    filler_counts: Counts
    slot_classes: NDArray[np.float16] = field(default_factory=lambda: np.empty((0, 0), np.float16))
    """[slot, latent class]: P(class | verb, role)."""
    noun_classes: NDArray[np.float16] = field(default_factory=lambda: np.empty((0, 0), np.float16))
    """[noun, latent class]: P(class | noun)."""
    settings: Mapping[str, Any] = field(default_factory=dict)
    """The fields of its `Smoothing`."""


_STRINGS = ("words", "classes", "verbs", "nouns", "rules")
_ARRAYS = [part.name for part in fields(LexiconCounts) if part.name != "settings"]


def save_lexicon(counts: LexiconCounts, path: PathLike) -> None:
    arrays = {name: getattr(counts, name) for name in _ARRAYS}
    arrays |= {name: pack_strings(arrays[name]) for name in _STRINGS}
    header = {"forms": FORMS, "frames": FRAMES, "roles": ROLES, "settings": counts.settings}
    save_archive(path, "lexicon", FORMAT, header, arrays)


def load_lexicon(path: PathLike | None = None) -> LexiconCounts:
    """Frames are matched by name, and one that the file lacks has no counts."""
    with open_archive(path or BUNDLED_LEXICON, "lexicon", FORMAT) as (header, arrays):
        if (tuple(header["forms"]), tuple(header["roles"])) != (FORMS, ROLES):
            raise ValueError  # changing these needs a new FORMAT, and a migration here
        if not set(header["frames"]) <= set(FRAMES):
            raise LexpectError(f"{path} was saved by a newer lexpect; upgrade to open it.")
        values: dict[str, Any] = {name: arrays[name] for name in _ARRAYS}
        values |= {name: unpack_strings(values[name]) for name in _STRINGS}
        frame_counts = np.zeros((len(values["verbs"]), len(FRAMES)), np.float32)
        frame_counts[:, [FRAMES.index(name) for name in header["frames"]]] = values["frame_counts"]
        values["frame_counts"] = frame_counts
        return LexiconCounts(**values, settings=dict(header.get("settings", {})))


def signature_id(word: str, word_ids: Mapping[str, int]) -> int:
    pooled = word if word.startswith("<") and word in word_ids else signature(word)
    return word_ids.get(pooled) or word_ids.get(pooled.replace("-", ""), 0)
