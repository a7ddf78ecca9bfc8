"""What a report says of a fit of people's responses."""

import re
from functools import cached_property

from ...data.trials.formulas import GAIN, neighbour
from ...inference.results.checks import FITTED, RESIDUAL
from .account import Account, Finding, Illustration

_MAX_GAIN_ERROR = 0.01
_MOST_SLOPES = 6
_TWO_MODES = 1.1  # an R-hat that a longer run seldom mends
_FAMILIES = {
    "lognormal": "log-normal",
    "shifted-lognormal": "shifted log-normal",
    "lognormal-mixture": "log-normal mixture",
    "student-t": "Student-t",
    "bernoulli": "logistic",
}


class BehaviourAccount(Account):
    table_limit = f"under {_MAX_GAIN_ERROR} SDs of the gain"

    def applies(self) -> bool:
        return bool(self.settings["model"] == "behaviour")

    @cached_property
    def main(self) -> list[str]:  # type: ignore[override]
        varying = re.compile(r"_(coefficient_sd|correlation(_\d+)?)$")
        spreads = filter(varying.search, map(str, self.fit["posterior"].data_vars))
        return ["update_weight", "effect", *spreads, "residual_sd"]

    @cached_property
    def _terms(self) -> list[str]:
        posterior = self.fit["posterior"].dataset
        return list(posterior["term"].values) if "beta" in posterior else []

    def faults(self) -> list[tuple[str, str]]:
        faults = []
        if self.settings["table_error"] > _MAX_GAIN_ERROR:
            fault = "update_weight went where the gain could not be tabulated"
            faults.append((fault, "set a prior that keeps update_weight away from 0 and 1"))
        rivals = sum(GAIN in terms for terms in self.settings["varying"].values())
        if GAIN not in self._terms and rivals > 1 and self.findings.convergence.r_hat > _TWO_MODES:
            fault = "with no mean slope of the gain, either factor's slopes can take up its effect"
            faults.append((fault, "give both this fit and the one with the gain --no-slopes"))
        return faults

    def _slope(self, term: str) -> tuple[str, str]:
        """Its sign, if the interval shows one, and its size."""
        name = f"{'beta' if self.note(f'effect[{term}]') else 'effect'}[{term}]"
        lower, upper = self.findings.summary.set_index("parameter").loc[name, ["lower", "upper"]]
        sign = "positive" if lower > 0 else "negative" if upper < 0 else ""
        return sign, self.findings.estimate(name, with_unit=True)

    def verdict(self) -> list[Finding]:
        """Signs, not 'raises': a more positive N400 is a smaller one."""
        found, response = [], self.settings["response"]
        slopes = {term: self._slope(term) for term in self._terms}
        if GAIN in slopes:
            sign, size = slopes.pop(GAIN)
            headline = f"The slope of {response} on context gain "
            headline += f"is {sign}." if sign else "has no clear sign."
            detail = f"It is {size}. More gain means a more expected word."
            found.append(Finding("effect", "plain", headline, detail))
        if slopes:
            clear = [f"{term} is {sign}, {size}" for term, (sign, size) in slopes.items() if sign]
            headline = f"{'Other slopes' if found else 'Slopes'} with a clear sign: "
            detail = "; ".join(clear[:_MOST_SLOPES]) or "Every 95% interval includes 0"
            detail += "; the table has the rest." if len(clear) > _MOST_SLOPES else "."
            headline += f"{len(clear)} of {len(slopes)}."
            found.append(Finding("slopes", "plain", headline, detail))
        if any(":" in term for term in self._terms):
            caution = "A term in an interaction has its slope where the others are 0 or at their "
            found[-1] = found[-1]._replace(detail=f"{found[-1].detail} {caution}first level.")
        if any(self._residuals.values()):
            doubt = "The misfit puts this in doubt."
            return [f._replace(tone="doubt", detail=f"{f.detail} {doubt}") for f in found]
        return found

    @cached_property
    def _residuals(self) -> dict[str, bool]:
        """For each column by which the residuals were checked: whether they show a pattern."""
        return {
            name.removeprefix(f"{RESIDUAL} by "): name in self.findings.misses
            for name in self.findings.statistics["statistic"]
            if name.startswith(RESIDUAL) and not name.endswith(FITTED)
        }

    @property
    def misfit_advice(self) -> str:
        if missed := ", ".join(filter(self._residuals.get, self._residuals)):
            return (
                f"The slope of anything that goes with {missed} may be biased, even in sign. Add "
                "what is missing to --formula (a term, a curve or an interaction), and use the "
                "slopes of that fit."
            )
        response, is_logged = self.settings["response"], self.settings["logged"]
        usable = f"The slopes still describe the mean of {'log ' * is_logged}{response}"
        if self._residuals:
            usable += f", as the residuals show no pattern by {', '.join(self._residuals)}"
        if is_logged:
            usable += f"; an effect on {response} itself also rests on the shape, and is rougher"
        return (
            f"{usable}. Do not use the fit's predictions of single trials. Look for outliers, or "
            "fit another --family, and see whether the slopes and their intervals hold."
        )

    def unit(self, parameter: str) -> str:
        name, _, term = parameter.removesuffix("]").partition("[")
        response = self.settings["unit"] or self.settings["response"]
        linked = f"log {response}" if self.settings["logged"] else response
        if self.settings["family"] == "bernoulli":
            response, linked = "in probability", "log odds"
        numbers = [part for part in term.split(":") if not re.fullmatch(r"|Intercept|.*\]", part)]
        in_bits = any(neighbour(part)[0] in (GAIN, "distinctiveness") for part in numbers)
        per = " per bit" if in_bits else " per unit" if numbers else ""
        if name in ("effect", "shift"):
            return response + per
        if "coefficient" in name or name == "residual_sd":
            return linked + per
        standard = f"SDs of {'the latent response' if linked == 'log odds' else linked}"
        if name == "beta" or name.endswith("_slope_sd"):
            return f"{standard} per SD"
        return standard if name in ("intercept", "sigma") or name.endswith("_sd") else ""

    def note(self, parameter: str) -> str:
        unknown = self.findings.identified("update_weight") == "no"
        if unknown and GAIN in parameter and re.match(r"effect|.*coefficient", parameter):
            return "a bit's size depends on update_weight, which is not identified: see beta"
        return ""

    def remark(self) -> str:
        text = (
            f"An effect is the change in the mean of {self.settings['response']} for one more unit "
            "of its predictor, or from a factor's first level."
        )
        if any(name.endswith("_coefficient_sd") for name in self.main):
            text += " The SDs and correlations are those of the varying terms, as lme4 gives them."
        if "update_weight" in self.fit["posterior"]:
            text += " Responses bear on update_weight only, not on prior_weight or sample_size."
        return text

    def figures(self) -> list[Illustration]:
        from .plots import effects_plot

        caption = "Standardised slopes, with 50% and 95% intervals."
        figure = Illustration("effects", caption, lambda: effects_plot(self.fit, self.unit("beta")))
        return [figure] * bool(self._terms)

    def _varying(self, factor: str, terms: list[str]) -> str:
        posterior = self.fit["posterior"]
        kinds = ["intercepts"] * ("Intercept" in terms)
        if slopes := [term for term in terms if term != "Intercept"]:
            kinds.append(f"slopes of {', '.join(slopes)}")
        how = "with correlations" if f"{factor}_correlation" in posterior else "uncorrelated"
        return (
            f"{' and '.join(kinds)} by {factor} ({posterior.sizes[factor]:,} levels"
            f"{f'; {how}' * (len(terms) > 1)})"
        )

    def methods(self) -> str:
        settings, family = self.settings, self.settings["family"]
        on_logs = " on the log scale" * (family == "student-t" and settings["logged"])
        left_out = sum(settings["left_out"].values())
        text = (
            f"We fitted a Bayesian {_FAMILIES.get(family, family)} regression{on_logs}, "
            f"{settings['formula']}, to {self.fit['observed_data'].sizes['trial']:,} observations"
            f"{f' ({left_out:,} more were left out)' * bool(left_out)}."
        )
        if varying := [self._varying(*factor) for factor in settings["varying"].items()]:
            text += f" It had varying {', and '.join(varying)}."
        if any("distinctiveness" in term for term in self._terms):
            text += " A word's distinctiveness is its ICE in the null context."
        if GAIN in settings["formula"]:
            text += " Context gain is the fall in ICE that the context brings"
            if "update_weight" in self.fit["posterior"]:
                text += (
                    "; it was computed within the model, so that the update weight was estimated "
                    "with the other parameters."
                )
            else:
                text += f", at a fixed update weight of {settings['fixed']['update_weight']:g}."
        standardised = "predictors" if family == "bernoulli" else "response and predictors"
        return f"{text} Priors apply to the standardised {standardised}."
