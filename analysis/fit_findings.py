"""What a fit shows, and whether to trust it, in plain words."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

import numpy as np
import pandas as pd
import xarray as xr

from ..data.formulas import GAIN, neighbour
from ..inference import diagnostics as checks
from ..inference.fits import settings_of
from ..models.ice import PRESETS

_IDENTIFIED, _WEAKLY_IDENTIFIED = 0.5, 0.75
_MAX_GAIN_ERROR = 0.01


class Finding(NamedTuple):
    topic: str
    tone: Literal["good", "bad", "plain"]
    headline: str
    detail: str

    def __str__(self) -> str:
        return f"{self.headline} {self.detail}"


def number(value: float) -> str:
    if not np.isfinite(value):
        return "" if np.isnan(value) else "∞"
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e9 else f"{value:#.3g}".rstrip(".")


@dataclass(frozen=True)
class Findings:
    fit: xr.DataTree

    @cached_property
    def settings(self) -> dict[str, Any]:
        return settings_of(self.fit)

    @cached_property
    def _summary(self) -> pd.DataFrame:
        return checks.summarise(self.fit)

    @cached_property
    def convergence(self) -> checks.Convergence:
        return checks.convergence(self.fit, self._summary)

    @cached_property
    def priors(self) -> pd.DataFrame:
        table, given = checks.against_priors(self.fit), self.settings["priors"]

        def written(name: str) -> str:
            stem, _, term = name.removesuffix("]").partition("[")
            return str(given.get(term, given.get(stem, "follows from the two weights")))

        table.insert(1, "prior", table["parameter"].map(written))
        return table

    @cached_property
    def statistics(self) -> pd.DataFrame:
        return checks.predictive_statistics(self.fit)

    @cached_property
    def summary(self) -> pd.DataFrame:
        """Each parameter's posterior, with its unit, and a note where the prior decides it."""
        names = self._summary["parameter"]
        return self._summary.assign(unit=names.map(self._unit), note=names.map(self._note))

    def _unit(self, parameter: str) -> str:
        if self.settings["model"] == "text":
            return ""
        name, _, term = parameter.removesuffix("]").partition("[")
        response = self.settings["response"]
        linked = response if self.settings["family"] == "normal" else f"log {response}"
        if name in ("effect", "coefficient"):
            in_bits = any(neighbour(p)[0] in (GAIN, "distinctiveness") for p in term.split(":"))
            return f"{response if name == 'effect' else linked} per {'bit' if in_bits else 'unit'}"
        if name == "beta" or name.endswith("slope_sd"):
            return f"SDs of {linked} per SD"
        return {"update_weight": "", "shift_share": "", "shift": response}.get(
            name, f"SDs of {linked}"
        )

    def _note(self, parameter: str) -> str:
        if (
            self.identified("update_weight") == "no"
            and GAIN in parameter
            and "beta" not in parameter
        ):
            return "a bit's size depends on update_weight, which is not identified: see beta"
        notes = {"no": "not identified: the prior decides it", "weakly": "weakly identified"}
        is_weight = parameter in ("prior_weight", "sample_size", "update_weight")
        return notes.get(self.identified(parameter), "") if is_weight else ""

    def identified(self, parameter: str) -> str:
        """'yes', 'weakly' or 'no', from how much narrower than the prior the posterior is."""
        width = self.priors.set_index("parameter")["width"].get(parameter, 0.0)
        return "yes" if width < _IDENTIFIED else "weakly" if width < _WEAKLY_IDENTIFIED else "no"

    def estimate(self, parameter: str) -> str:
        row = self._summary.set_index("parameter").loc[parameter]
        lower, median, upper = map(number, row[["lower", "median", "upper"]])
        return f"{median} (95% interval {lower} to {upper})"

    @cached_property
    def converged(self) -> bool:
        return not self._faults()

    def _faults(self) -> list[tuple[str, str]]:
        """Each reason to doubt the draws, with its remedy."""
        found, settings = self.convergence, self.settings
        longer = (
            f"run longer, with --warmup {max(500, 2 * settings['warmup'])} "
            f"--draws {max(1000, 2 * settings['draws'])}"
        )
        smaller = "take smaller steps with --target-accept 0.995, or set firmer priors"
        ess = min(found.ess_bulk, found.ess_tail)
        faults = [
            (settings["chains"] < 2, "one chain cannot show convergence", "use --chains 4"),
            (
                found.r_hat >= checks.MAX_RHAT,
                f"R-hat reaches {found.r_hat:.3f}, not under 1.01",
                longer,
            ),
            (
                ess <= checks.MIN_ESS,
                f"the effective sample size falls to {ess:.0f}, not over 400",
                longer,
            ),
            (found.divergences > 0, f"{found.divergences:,} of the draws diverged", smaller),
            (found.bfmi < checks.MIN_BFMI, f"BFMI is {found.bfmi:.2f}, under 0.3", longer),
            (
                settings["model"] == "behaviour" and settings["table_error"] > _MAX_GAIN_ERROR,
                "update_weight went where the gain could not be tabulated",
                "set a prior that keeps update_weight away from 0 and 1",
            ),
        ]
        return [(fault, remedy) for failed, fault, remedy in faults if failed]

    def _convergence(self) -> Finding:
        found = self.convergence
        if self.converged:
            detail = (
                f"R-hat is at most {found.r_hat:.3f}, the effective sample size is at least "
                f"{found.ess_bulk:,.0f} in the bulk and {found.ess_tail:,.0f} in the tails, and "
                "no draw diverged."
            )
            return Finding("convergence", "good", "Converged.", detail)
        faults, remedies = zip(*self._faults(), strict=True)
        detail = f"Do not use these estimates: {'; '.join(faults)}. "
        detail += f"What to do: {'; '.join(dict.fromkeys(remedies))}."
        return Finding("convergence", "bad", "Not converged.", detail)

    def _weight(self) -> Finding:
        row = self.priors.set_index("parameter").loc["update_weight"]
        widths = f"On the logit scale its interval is {row['width']:.0%} as wide as the prior's."
        verdict = self.identified("update_weight")
        if verdict == "no":
            detail = f"{widths} The prior decides its posterior: do not report it as an estimate."
            return Finding(
                "update_weight", "bad", "The data do not identify update_weight.", detail
            )
        detail = f"It is {self.estimate('update_weight')}. {widths}"
        if verdict == "weakly":
            headline = "The data only weakly identify update_weight."
            return Finding(
                "update_weight", "plain", headline, f"{detail} Report the prior with it."
            )
        return Finding("update_weight", "good", "The data identify update_weight.", detail)

    def _effect(self) -> Finding:
        lower, upper = self._summary.set_index("parameter").loc[f"beta[{GAIN}]", ["lower", "upper"]]
        response = self.settings["response"]
        headline = f"No clear effect of context on {response}."
        if lower * upper > 0:
            headline = f"Context {'raises' if lower > 0 else 'lowers'} {response}."
        name = f"{'beta' if self.identified('update_weight') == 'no' else 'effect'}[{GAIN}]"
        detail = f"The slope of context gain is {self.estimate(name)}, in {self._unit(name)}."
        if any(
            ":" in term and GAIN in term for term in self.fit["posterior"].dataset["term"].values
        ):
            detail += " That is where the terms it interacts with are 0, or at their first level."
        return Finding("effect", "plain", headline, detail)

    def _text(self) -> Finding:
        paper = PRESETS["paper"]
        detail = (
            f"prior_weight is {self.estimate('prior_weight')} and sample_size "
            f"{self.estimate('sample_size')}; the paper fixed the sample size at "
            f"{paper.sample_size:g}. Both depend on the {self.settings['dimensions']:,} context "
            f"words and the cap of {self.settings['counts']:,} counts a word."
        )
        if "document" in self.fit["posterior"].dims:
            return Finding("weights", "plain", "For a typical document:", detail)
        detail += " Documents differ far more than these intervals suggest."
        return Finding("weights", "plain", "For this one document:", detail)

    def _misfit(self) -> Finding:
        off = self.statistics[self.statistics["z"].abs() > checks.MAX_Z]
        if off.empty:
            detail = "Data simulated from the fit match the real data on every statistic checked."
            return Finding("misfit", "good", "No misfit found.", detail)
        advice = "The model gives every word one prior weight, but real words differ in spread."
        if self.settings["model"] == "behaviour":
            advice = "Look for outliers, or fit another --family and compare the two."
        detail = (
            f"Data simulated from the fit miss the real data in: {'; '.join(off['statistic'])}."
        )
        return Finding("misfit", "plain", "The model shows misfit.", f"{detail} {advice}")

    def _sensitivity(self) -> list[Finding]:
        table, found = self.priors, []
        if clash := ", ".join(table["parameter"][table["prior_tail"] < 0.005]):
            detail = f"The posterior lies far out in the prior's tail for {clash}. Try a wider one."
            found.append(Finding("conflict", "plain", "Prior and data disagree.", detail))
        if moved := ", ".join(table["parameter"][table["sensitivity"] >= checks.MAX_SENSITIVITY]):
            detail = f"Slightly stronger or weaker priors move {moved}."
            found.append(Finding("sensitivity", "plain", "The priors matter.", detail))
        return found

    @cached_property
    def verdict(self) -> list[Finding]:
        """Draws that have not converged support no further finding."""
        found = [self._convergence()]
        if not self.converged:
            return found
        if "update_weight" in self.fit["posterior"]:
            found.append(self._weight())
        if self.settings["model"] == "text":
            found.append(self._text())
        elif GAIN in self.fit["posterior"].dataset["term"].values:
            found.append(self._effect())
        return [*found, self._misfit(), *self._sensitivity()]

    @property
    def caveat(self) -> str:
        """What to tell someone who is about to use the draws of update_weight."""
        if not self.converged:
            return "That fit has not converged, so these intervals cannot be trusted."
        if self.identified("update_weight") == "no":
            return "That fit does not identify update_weight, so these intervals show its prior."
        return ""
