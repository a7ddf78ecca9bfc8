"""Giving each study its models and stimuli."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from ...data.errors import notice
from ...data.progress import Progress
from ...data.published import replication_stimuli as stimuli
from ...data.published.sources import MissingDataError
from ...data.published.tables import DATASETS, dataset_files
from ...data.spaces.space import Space
from ...inference.reading.engine import Engine
from ...models.ice import ice_model
from ...models.similarity.vectors import word_vectors
from .constraint import constraint_study
from .findings import SETTINGS, Study, TooFewItemsError
from .garden_paths import garden_path_study
from .ice import Models, RereadingModel, example_study
from .learning import learning_study
from .priming import priming_study
from .reanalysis import reanalysis_study
from .report import not_run
from .sensitivity import EFFECTS, sensitivity_study
from .two_primes import two_prime_study


@dataclass
class Run:
    """The user's stimuli are used where given, and else the stand-ins."""

    engines: Mapping[str, Engine]
    space: Space
    counted: Space | None
    own: Mapping[str, pd.DataFrame]
    download: bool
    seed: int
    progress: Progress
    _published: dict[str, pd.DataFrame | MissingDataError] = field(default_factory=dict)

    def study(self, name: str) -> Study:
        runs: dict[str, Callable[[], Study]] = {
            "garden-paths": lambda: garden_path_study(self.engines),
            "reanalysis": lambda: reanalysis_study(
                self.engines["default"],
                self._dataset("sap"),
                self._dataset("sap_trials"),
                self.seed,
            ),
            "examples": lambda: example_study(self._models),
            "priming": self._priming,
            "two-primes": lambda: two_prime_study(
                self._models, *self._stimuli("triples"), self.seed
            ),
            "constraint": lambda: constraint_study(self._models, *self._stimuli("contexts")),
            "sensitivity": self._sensitivity,
            "learning": self._learning,
        }
        try:
            return runs[name]()
        except (MissingDataError, TooFewItemsError, ModuleNotFoundError) as error:
            notice(f"The study '{name}' was not run. {error}")
            return not_run(name, str(error))

    @cached_property
    def _models(self) -> Models:
        return {
            name: RereadingModel(self.space, ice_model(self.space, name).settings)
            for name in SETTINGS
        }

    def _dataset(self, name: str) -> pd.DataFrame:
        """A download that has failed is not tried again."""
        if name not in self._published:
            try:
                paths = dataset_files(name, self.download, self.progress)
                self._published[name] = DATASETS[name].table(paths)
            except MissingDataError as error:
                self._published[name] = error
        if isinstance(found := self._published[name], MissingDataError):
            raise found
        return found

    def _stimuli(self, kind: str) -> tuple[pd.DataFrame, str]:
        if kind in self.own:
            return self.own[kind], "Your own stimuli."
        return stimuli.stand_in(kind, self._dataset)

    def _priming(self) -> Study:
        pairs, source = self._stimuli("pairs")
        others = None if "pairs" in self.own else stimuli.spp_pairs(self._dataset("spp"), "other")
        return priming_study(self._models, pairs, source, others)

    def _sensitivity(self) -> Study:
        found: dict[str, pd.DataFrame | str] = {}
        for kind in EFFECTS:
            try:
                found[kind] = self._stimuli(kind)[0]
            except MissingDataError as error:
                found[kind] = str(error)
        return sensitivity_study(self._models, found, self.progress)

    def _learning(self) -> Study:
        space, names = (self.counted, ["paper"]) if self.counted else (self.space, list(SETTINGS))
        models = {name: word_vectors(space, name, None, self.progress) for name in names}
        return learning_study(models, *self._stimuli("rare_words"), self.seed, self.progress)
