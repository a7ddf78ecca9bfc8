"""The methods paragraph of a fit's report, with its references."""

import re
from typing import Any

from ...inference.results.diagnostics import MAX_SENSITIVITY
from .findings import Findings

_ICE = "ICE (Incremental Construction of semantic Expectations; McDonald & Brew)"
_ICE_REFERENCE = (
    "McDonald, S. A., & Brew, C. A distributional model of semantic context effects in lexical "
    "processing. Manuscript."
)
_REFERENCES = (
    "Hoffman, M. D., & Gelman, A. (2014). The No-U-Turn Sampler: Adaptively setting path lengths "
    "in Hamiltonian Monte Carlo. Journal of Machine Learning Research, 15, 1593-1623.",
    "Kallioinen, N., Paananen, T., Bürkner, P.-C., & Vehtari, A. (2024). Detecting and diagnosing "
    "prior and likelihood sensitivity with power-scaling. Statistics and Computing, 34, 57.",
    "Phan, D., Pradhan, N., & Jankowiak, M. (2019). Composable effects for flexible and "
    "accelerated probabilistic programming in NumPyro. arXiv:1912.11554.",
    "Vehtari, A., Gelman, A., Simpson, D., Carpenter, B., & Bürkner, P.-C. (2021). "
    "Rank-normalization, folding, and localization: An improved R-hat for assessing convergence "
    "of MCMC. Bayesian Analysis, 16, 667-718.",
)


def _space(settings: dict[str, Any]) -> str:
    vectors = "Each word's vector held its strongest associates among all content words"
    if settings["dimensions"] is not None:
        vectors = (
            f"The semantic space had {settings['dimensions']:,} context words and a window of "
            f"{settings['window']} words each side"
        )
    return f"{vectors}, counted from {settings['corpus_size']:,} tokens."


def _model(findings: Findings) -> str:
    """Where it speaks of ICE, the first mention spells it out."""
    text = " ".join(filter(None, (account.methods() for account in findings.accounts)))
    spelt, mentions = re.subn(r"\bICE\b( \(McDonald & Brew\))?", _ICE, text, count=1)
    return f"{spelt} {_space(findings.settings)}" if mentions else text


def _sampling(findings: Findings) -> str:
    settings, found = findings.settings, findings.convergence
    chains = f"{settings['chains']} chain{'s' * (settings['chains'] > 1)}"
    return (
        f"We ran {chains} of the No-U-Turn Sampler (Hoffman & Gelman, 2014), "
        f"each with {settings['warmup']:,} warm-up and {settings['draws']:,} kept draws (target "
        f"acceptance {settings['target_accept']}, seed {settings['seed']}). R-hat (Vehtari et al., "
        f"2021) was at most {found.r_hat:.3f}, the bulk effective sample size was at least "
        f"{found.ess_bulk:,.0f}, and {found.divergences:,} draws diverged."
    ) + " The chains had not converged." * (not findings.converged)


def _checks(findings: Findings) -> str:
    misfit = f"found no misfit on any of {len(findings.statistics)} checks"
    if findings.misses:
        misfit = f"showed misfit, in SDs of the simulated values, in: {findings.missed_checks}"
    moved = f"no parameter sensitive to the priors (every index was under {MAX_SENSITIVITY})"
    if findings.sensitive:
        moved = f"sensitivity to the priors ({MAX_SENSITIVITY} or more) in "
        moved += ", ".join(findings.sensitive)
    if findings.priors["sensitivity"].isna().all():
        return f"Posterior predictive checks {misfit}. Prior sensitivity was not assessed."
    return (
        f"Posterior predictive checks {misfit}. Power-scaling (Kallioinen et al., 2024) showed "
        f"{moved}."
    )


def methods_paragraph(findings: Findings) -> str:
    versions = findings.settings["versions"]
    priors = "; ".join(f"{name} ~ {prior}" for name, prior in findings.settings["priors"].items())
    return (
        f"{_model(findings)} The priors were: {priors}. {_sampling(findings)} {_checks(findings)} "
        "We report posterior medians and central 95% intervals. We used lexpect "
        f"{versions['lexpect']}, NumPyro {versions['numpyro']} (Phan et al., 2019), JAX "
        f"{versions['jax']} and arviz-stats {versions['arviz-stats']}."
    )


def references(findings: Findings) -> list[str]:
    own = (reference for account in findings.accounts for reference in account.references)
    return sorted({*_REFERENCES, *own, *[_ICE_REFERENCE] * (_ICE in _model(findings))})
