"""What the simulations of McDonald & Brew share, and the paper's two worked examples."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pandas as pd

from ...data.arrays import Floats, Indices
from ...data.spaces.space import Space
from ...models.ice import IceModel, Vector, relative_entropy, updated
from ..intervals import Estimate
from .findings import NOT_RUN, Finding, Study

Models = Mapping[str, IceModel]
"""By the name of their settings. All read one space."""


@dataclass(frozen=True, eq=False)
class RereadingModel(IceModel):
    """Unpacks each word's vector once, since the simulations read the same words many times.

    A copy with other weights may share `kept`, as vectors do not depend on the weights.
    """

    kept: dict[int, Vector] = field(default_factory=dict)

    def vectors(self, ids: Indices) -> Iterator[Vector]:
        new = np.array(sorted(set(ids.tolist()) - self.kept.keys()), np.intp)
        self.kept.update(zip(new.tolist(), super().vectors(new), strict=True))
        return map(self.kept.__getitem__, ids.tolist())


def ice_of_last(model: IceModel, passages: Iterable[Sequence[str]]) -> Floats:
    """The ICE of each passage's last word."""
    passages = list(passages)
    starts = np.cumsum([0, *map(len, passages)])
    words = [word for passage in passages for word in passage]
    return np.asarray(model.read(words, starts, wanted=starts[1:] - 1).ice[0])


def content_ids(space: Space, words: Iterable[str]) -> Indices:
    """Each word's row, or -1 unless it is one content word that has a row."""
    tokens = space.vocabulary.encode(list(words))
    is_single = np.bincount(tokens.owners(), tokens.is_content, len(tokens.starts) - 1) == 1
    ids = np.full(len(is_single), -1)
    usable = tokens.is_content & space.has_row(tokens.ids)
    ids[tokens.owners()[usable]] = tokens.ids[usable]
    return np.where(is_single, ids, -1)


def with_vectors(models: Models, stimuli: pd.DataFrame, roles: Sequence[str]) -> pd.DataFrame:
    """The rows whose words in these columns are content words with a vector in every model."""
    words = pd.unique(stimuli[list(roles)].to_numpy().ravel())
    usable = np.ones(len(words), bool)
    for model in models.values():
        usable &= content_ids(model.space, words) >= 0
        usable &= np.isfinite(ice_of_last(model, ([word] for word in words)))
    return stimuli[stimuli[list(roles)].isin(words[usable]).all(axis=1)].reset_index(drop=True)


def example_study(models: Models) -> Study:
    prior, prime, target = np.array([[150, 120, 50], [14, 1, 10], [55, 4, 41]], float)
    weight = prime.sum() / (prior.sum() + prime.sum())
    expectation = updated(prior / prior.sum(), prime / prime.sum(), weight)
    bits = float(relative_entropy(target / target.sum(), expectation))
    sealed = Finding(
        "ICE of sealed after hermetically, from the paper's invented counts",
        "0.498",
        Estimate(bits),
        "bits",
    ).judged(round(bits, 3) == 0.498, "The arithmetic differs from the paper's.")
    study = Study(
        "The paper's own examples. ICE is the information in a word, in bits, "
        "given what its context led a reader to expect "
        "(Incremental Construction of semantic Expectations)."
    )
    for name, model in models.items():
        related, unrelated = ice_of_last(model, [("value", "worth"), ("tolerate", "worth")])
        worth = Finding(
            "worth has lower ICE after value than after tolerate",
            "0.205 (0.628 against 0.833)",
            Estimate(unrelated - related),
            "bits",
            detail=f"{related:.3f} against {unrelated:.3f}",
        ).judged(related < unrelated, "In this space, worth keeps company more like tolerate's.")
        if min(content_ids(model.space, ["value", "tolerate", "worth"])) < 0:
            worth = Finding(*worth[:2], verdict=NOT_RUN, detail="the space lacks one of the words")
        study.findings[name] = [sealed, worth] if name == "paper" else [worth]
    return study
