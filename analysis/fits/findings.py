"""What a fit shows, and whether to trust it, in plain words."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import pandas as pd
import xarray as xr

from ...inference.results import diagnostics as checks
from ...inference.results.checks import checked_values
from ...inference.results.fits import settings_of
from .account import Account, Finding, number
from .behaviour_account import BehaviourAccount
from .reanalysis_account import ReanalysisAccount, SlowTrialsAccount
from .text_account import CountAccount, WordAccount

ACCOUNTS: tuple[type[Account], ...] = (
    WordAccount,
    CountAccount,
    BehaviourAccount,
    SlowTrialsAccount,
    ReanalysisAccount,
)
"""The whole models, and then the parts that a model may have."""
_IDENTIFIED, _WEAKLY_IDENTIFIED = 0.5, 0.75
GROSS = 10
"""Misfit by this many SDs of the simulated values is gross."""


@dataclass(frozen=True)
class Findings:
    fit: xr.DataTree
    unit: str | None = None
    """The response's, in place of the one stored with the fit."""

    @cached_property
    def settings(self) -> dict[str, Any]:
        stored = settings_of(self.fit)
        return stored | {"unit": self.unit or stored.get("unit")}

    @cached_property
    def accounts(self) -> list[Account]:
        return [account for kind in ACCOUNTS if (account := kind(self)).applies()]

    @cached_property
    def main(self) -> set[str]:
        return {name for account in self.accounts for name in account.main}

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
            own = given.get(term) if stem == "beta" else None
            return str(own or given.get(stem, "follows from the others"))

        table.insert(1, "prior", table["parameter"].map(written))
        return table

    @cached_property
    def checked(self) -> pd.DataFrame:
        return checked_values(self.fit)

    @cached_property
    def statistics(self) -> pd.DataFrame:
        """Each statistic, and the worst point of each curve."""
        table = self.checked
        table = table.loc[table["z"].abs().groupby(table["statistic"], sort=False).idxmax()]
        place = table["x_name"].where(
            table["x_name"] != "", table["x"].dropna().map("{:.4g}".format)
        )
        columns = ["statistic", "at", "observed", "lower", "upper", "z", "missed"]
        return table.assign(at=place.fillna(""))[columns]

    @cached_property
    def misses(self) -> dict[str, float]:
        """The checks that the model fails, the worst first, each with its distance in SDs."""
        missed = self.statistics.query("missed").set_index("statistic")["z"]
        return dict(missed.abs().sort_values(ascending=False))

    @cached_property
    def summary(self) -> pd.DataFrame:
        """Each parameter's posterior, with its unit, and a note where the prior decides it."""
        names = self._summary["parameter"]
        return self._summary.assign(unit=names.map(self._unit), note=names.map(self._note))

    def _unit(self, parameter: str) -> str:
        units = (account.unit(parameter) for account in reversed(self.accounts))
        return next((unit for unit in units if unit is not None), "")

    def _note(self, parameter: str) -> str:
        notes = [account.note(parameter) for account in self.accounts]
        if parameter in self.main:
            doubts = {"no": "not identified: the prior decides it", "weakly": "weakly identified"}
            notes.insert(0, doubts.get(self.identified(parameter), ""))
        return "; ".join(filter(None, notes))

    def identified(self, parameter: str) -> str:
        """'yes', 'weakly' or 'no', from how much narrower than the prior the posterior is."""
        width = self.priors.set_index("parameter")["width"].get(parameter, 0.0)
        return "yes" if width < _IDENTIFIED else "weakly" if width < _WEAKLY_IDENTIFIED else "no"

    def estimate(self, parameter: str, with_unit: bool = False) -> str:
        row = self._summary.set_index("parameter").loc[parameter]
        lower, median, upper = map(number, row[["lower", "median", "upper"]])
        unit = f" {self._unit(parameter)}" if with_unit else ""
        return f"{median}{unit} (95% interval {lower} to {upper})"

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
                f"R-hat reaches {found.r_hat:.3f}, not under {checks.MAX_RHAT}",
                longer,
            ),
            (
                ess <= checks.MIN_ESS,
                f"the effective sample size falls to {ess:.0f}, not over {checks.MIN_ESS}",
                longer,
            ),
            (found.divergences > 0, f"{found.divergences:,} of the draws diverged", smaller),
            (
                found.bfmi < checks.MIN_BFMI,
                f"BFMI is {found.bfmi:.2f}, under {checks.MIN_BFMI}",
                longer,
            ),
        ]
        own = [fault for account in self.accounts for fault in account.faults()]
        return [(fault, remedy) for failed, fault, remedy in faults if failed] + own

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

    def identification(self, name: str, scale: str, meaning: str = "") -> Finding:
        """Whether the data identify a parameter. `meaning` follows its estimate, if it gets one."""
        width = self.priors.set_index("parameter").loc[name, "width"]
        widths = f"On the {scale} scale its interval is {width:.0%} as wide as the prior's."
        verdict = self.identified(name)
        if verdict == "no":
            detail = f"{widths} The prior decides its posterior: do not report it as an estimate."
            return Finding(name, "bad", f"The data do not identify {name}.", detail)
        detail = f"It is {self.estimate(name)}. {meaning}{widths}"
        if verdict == "weakly":
            headline = f"The data only weakly identify {name}."
            return Finding(name, "doubt", headline, f"{detail} Report the prior with it.")
        return Finding(name, "good", f"The data identify {name}.", detail)

    @cached_property
    def missed_checks(self) -> str:
        return "; ".join(f"{name} ({z:,.{int(z < GROSS)}f} SDs)" for name, z in self.misses.items())

    def _misfit(self) -> Finding:
        if not self.misses:
            detail = (
                f"Data simulated from the fit match the real data on all {len(self.statistics)} "
                "checks."
            )
            return Finding("misfit", "good", "No misfit found.", detail)
        advice = " ".join(filter(None, (account.misfit_advice for account in self.accounts)))
        detail = (
            f"Data simulated from the fit miss the real data in: {self.missed_checks}. {advice}"
        )
        if max(self.misses.values()) >= GROSS:
            return Finding("misfit", "bad", "The model shows gross misfit.", detail)
        return Finding("misfit", "doubt", "The model shows misfit.", detail)

    @cached_property
    def sensitive(self) -> list[str]:
        return list(self.priors["parameter"][self.priors["sensitivity"] >= checks.MAX_SENSITIVITY])

    def _sensitivity(self) -> list[Finding]:
        table, found = self.priors, []
        if clash := ", ".join(table["parameter"][table["prior_tail"] < 0.005]):
            detail = f"The posterior lies far out in the prior's tail for {clash}. Try a wider one."
            found.append(Finding("conflict", "doubt", "Prior and data disagree.", detail))
        if self.sensitive:
            moved = ", ".join(self.sensitive)
            detail = f"Slightly stronger or weaker priors move {moved}."
            found.append(Finding("sensitivity", "doubt", "The priors matter.", detail))
        return found

    @cached_property
    def verdict(self) -> list[Finding]:
        """Draws that have not converged support no further finding. Gross misfit comes next."""
        if not self.converged:
            return [self._convergence()]
        found = [finding for account in self.accounts for finding in account.verdict()]
        if "update_weight" in self.fit["posterior"].data_vars.keys() - {f.topic for f in found}:
            found.insert(0, self.identification("update_weight", "logit"))
        misfit = self._misfit()
        found.insert(0 if misfit.tone == "bad" else len(found), misfit)
        return [self._convergence(), *found, *self._sensitivity()]

    @property
    def caveat(self) -> str:
        """What to tell someone who is about to use the draws of update_weight."""
        if not self.converged:
            return "That fit has not converged, so these intervals cannot be trusted."
        if self.identified("update_weight") == "no":
            return "That fit does not identify update_weight, so these intervals show its prior."
        return ""
