"""What a report says of the term `reanalysis`, and of the family that has slow trials."""

from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from ...inference.behaviour.predictions import Predictor
from ...inference.results.diagnostics import INTERVAL
from ...inference.results.fits import pooled
from ...models.networks.reanalysis import INHIBITIONS, PAPER_THRESHOLD, TERM
from .account import Account, Finding, Illustration

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_ADVICE = {
    "threshold": "It takes items whose needed reading trails by little as well as by much.",
    "threshold_spread": "It takes many items whose odds lie around the threshold.",
    "lexical_inhibition": "It takes items that differ in their verbs' biases.",
    "thematic_inhibition": "It takes items that differ in how well their nouns fit their roles.",
}


class ReanalysisAccount(Account):
    main = ("threshold", "threshold_spread", "cost", *INHIBITIONS.values())
    paper = {"threshold": (PAPER_THRESHOLD, f"{PAPER_THRESHOLD:g}, by choice")}  # noqa: RUF012
    references = (
        "Narayanan, S., & Jurafsky, D. (1998). Bayesian models of human sentence processing.",
    )

    def applies(self) -> bool:
        return "cost" in self.fit["posterior"].data_vars

    @cached_property
    def _predictor(self) -> Predictor:
        return Predictor.of(self.fit)

    @property
    def _response_unit(self) -> str:
        if self.settings["family"] == "bernoulli":
            return f"probability of {self.settings['response']}"
        return str(self.settings["unit"] or self.settings["response"])

    def _interval(self, name: str) -> tuple[float, float]:
        lower, upper = np.quantile(self._predictor.values[name], INTERVAL)
        return lower, upper

    def verdict(self) -> list[Finding]:
        fitted = [name for name in _ADVICE if name in self.fit["posterior"].data_vars]
        return [*map(self._identification, fitted), self._cost()]

    def _identification(self, name: str) -> Finding:
        scale = "logit" if name in INHIBITIONS.values() else "log"
        found = self.findings.identification(name, scale, self._meaning(name))
        if found.tone == "bad":  # the fit's other estimates can still be used
            return found._replace(tone="doubt", detail=f"{found.detail} {_ADVICE[name]}")
        return found

    def _meaning(self, name: str) -> str:
        lower, upper = self._interval(name)
        if name == "threshold":
            side = "inside" if lower <= PAPER_THRESHOLD <= upper else "outside"
            return f"The paper's {PAPER_THRESHOLD:g} is {side} that interval. "
        if name in INHIBITIONS.values():
            return "At 0 readers heed the source in full, and at 1 they ignore it. "
        return ""

    def _cost(self) -> Finding:
        lower, upper = self._interval("cost")
        detail = (
            f"One reanalysis adds {self.findings.estimate('cost')}, in {self._response_unit}, "
            "over its word and the lags in the model."
        )
        if self._predictor.structure.taken:
            # Ceilings cannot be negative, so their sum is above 0 whatever the data.
            detail += " To test that it adds anything, compare a fit without the term."
            return Finding("cost", "plain", "The cost of reanalysis.", detail)
        headline = "Reanalysis has an effect." if lower * upper > 0 else "No clear cost."
        return Finding("cost", "plain", headline, detail)

    def unit(self, parameter: str) -> str | None:
        name, _, term = parameter.partition("[")
        if name == "cost" or (name == "effect" and TERM in term and ":" not in term):
            return f"{self._response_unit} per reanalysis"
        units = {"threshold": "odds", "threshold_spread": "bits"}
        return (units | dict.fromkeys(INHIBITIONS.values(), "")).get(parameter)

    def note(self, parameter: str) -> str:
        if parameter == "cost" and self.findings.identified("threshold") == "no":
            return "it depends on the threshold, which is not identified"
        return ""

    def figures(self) -> list[Illustration]:
        return [
            Illustration(
                "threshold",
                "The threshold beside the paper's, and the share of readers who drop a reading, "
                "with a 95% interval. The marks show the odds in your stimuli: the threshold is "
                "known best where they lie on both sides of it.",
                self._threshold_figure,
            ),
            Illustration(
                "items",
                "Each garden path's effect, summed over the words that bear the cost, with 95% "
                "intervals. The observed one is beyond what the fit expects without reanalysis, "
                "less the same in the item's other rows. The predicted one has no varying slopes.",
                self._item_figure,
            ),
        ]

    def _threshold_figure(self) -> "Figure":
        from ...inference.behaviour.sentence_effects import needed_peaks
        from .reanalysis_plots import threshold_plot

        prior = self.fit["prior"].data_vars.get("threshold")
        return threshold_plot(
            self._predictor.values,
            None if prior is None else pooled(prior),
            needed_peaks(self._predictor),
        )

    def _item_figure(self) -> "Figure":
        from ...inference.behaviour.sentence_effects import sentence_effects
        from .reanalysis_plots import item_plot

        effects = sentence_effects(self._predictor)
        if "item" in self._predictor.design.levels:
            effects.index = self.fit["posterior"].dataset["item"].values[effects.index]
        return item_plot(effects, self._response_unit)

    def methods(self) -> str:
        text = (
            "Reanalysis is the probability that a reader has dropped a reading of an ambiguous "
            "verb (Narayanan & Jurafsky, 1998) which the word then needs. Readers' log thresholds "
            "had a logistic distribution, whose parameters were part of the model."
        )
        if self.settings["inhibitions"]:
            text += " So were the inhibitions of lexical and thematic support."
        if self._predictor.structure.taken:
            text += " Reanalysis raised the share of trials that came from the slower log-normal."
        if files := self.settings["parser_files"]:
            text += f" The parser used our own {' and '.join(files)}."
        return text


class SlowTrialsAccount(Account):
    def applies(self) -> bool:
        return self.settings.get("family") == "lognormal-mixture"

    def unit(self, parameter: str) -> str | None:
        is_share = parameter == "slow_share" or parameter.endswith("_ceiling")
        return "share of trials" if is_share else None

    def methods(self) -> str:
        return "The response was a mixture of two log-normals, one slower than the other."
