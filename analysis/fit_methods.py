"""The methods paragraph of a fit's report, with its references."""

from typing import Any

from .fit_findings import Findings

REFERENCES = (
    "Hoffman, M. D., & Gelman, A. (2014). The No-U-Turn Sampler: Adaptively setting path lengths "
    "in Hamiltonian Monte Carlo. Journal of Machine Learning Research, 15, 1593-1623.",
    "Kallioinen, N., Paananen, T., Bürkner, P.-C., & Vehtari, A. (2024). Detecting and diagnosing "
    "prior and likelihood sensitivity with power-scaling. Statistics and Computing, 34, 57.",
    "McDonald, S. A., & Brew, C. A distributional model of semantic context effects in lexical "
    "processing. Manuscript.",
    "Phan, D., Pradhan, N., & Jankowiak, M. (2019). Composable effects for flexible and "
    "accelerated probabilistic programming in NumPyro. arXiv:1912.11554.",
    "Vehtari, A., Gelman, A., Simpson, D., Carpenter, B., & Bürkner, P.-C. (2021). "
    "Rank-normalization, folding, and localization: An improved R-hat for assessing convergence "
    "of MCMC. Bayesian Analysis, 16, 667-718.",
)
_FAMILIES = {"lognormal": "log-normal", "shifted-lognormal": "shifted log-normal"}


def _text_model(findings: Findings) -> str:
    posterior, words = findings.fit["posterior"], findings.fit["constant_data"]["words"]
    text = (
        f"We fitted the Dirichlet-multinomial model behind ICE (McDonald & Brew) to "
        f"{int(words.sum()):,} content words in {words.size:,} document{'s' * (words.size > 1)}. "
        f"Each word's context counts were subsampled to at most {findings.settings['counts']:,}."
    )
    if "document" in posterior.dims:
        text += (
            " Each document had its own prior weight and update weight, bivariate normal on the "
            "log and logit scales (with an LKJ(2) prior on their correlation)"
        )
        groups = posterior.sizes.get("group")
        text += f" within each of {groups} groups." if groups else "."
    return text


def _behaviour_model(findings: Findings) -> str:
    settings, posterior = findings.settings, findings.fit["posterior"]
    trials, left_out = (
        findings.fit["observed_data"].sizes["trial"],
        sum(settings["left_out"].values()),
    )
    text = (
        f"We fitted a Bayesian {_FAMILIES.get(settings['family'], 'normal')} regression, "
        f"{settings['formula']}, to {trials:,} observations"
    )
    text += f" ({left_out:,} more were left out)." if left_out else "."
    units = [
        f"intercepts{' and uncorrelated slopes of context gain' * (f'{unit}_slope' in posterior)} "
        f"for {posterior.sizes[unit]:,} {unit}s"
        for unit in ("subject", "item")
        if unit in posterior.dims
    ]
    if units:
        text += f" It had varying {', and '.join(units)}."
    text += " Distinctiveness is ICE (McDonald & Brew) in the null context."
    if "update_weight" in posterior:
        text += (
            " Context gain is the fall in ICE that the context brings; it was computed within the "
            "model, so that the update weight was estimated with the other parameters."
        )
    return f"{text} Priors apply to the standardised response and predictors."


def _space(settings: dict[str, Any]) -> str:
    if settings["dimensions"] is None:
        return "Each word's vector held its strongest associates among all content words"
    return (
        f"The semantic space had {settings['dimensions']:,} context words and a window of "
        f"{settings['window']} words each side"
    )


def methods_paragraph(findings: Findings) -> str:
    settings, found = findings.settings, findings.convergence
    versions = settings["versions"]
    priors = "; ".join(f"{name} ~ {prior}" for name, prior in settings["priors"].items())
    return (
        f"{(_text_model if settings['model'] == 'text' else _behaviour_model)(findings)} "
        f"{_space(settings)}, counted from {settings['corpus_size']:,} tokens. "
        f"The priors were: {priors}. We ran {settings['chains']} chains of NUTS (Hoffman & Gelman, "
        f"2014), each with {settings['warmup']:,} warm-up and {settings['draws']:,} kept draws "
        f"(target acceptance {settings['target_accept']}, seed {settings['seed']}). R-hat (Vehtari "
        f"et al., 2021) was at most {found.r_hat:.3f}, the bulk effective sample size was at least "
        f"{found.ess_bulk:,.0f}, and {found.divergences:,} draws diverged. Prior sensitivity was "
        "assessed by power-scaling (Kallioinen et al., 2024). We report posterior medians and "
        f"central 95% intervals. We used lexpect {versions['lexpect']}, NumPyro "
        f"{versions['numpyro']} (Phan et al., 2019), JAX {versions['jax']} and arviz-stats "
        f"{versions['arviz-stats']}."
    )
