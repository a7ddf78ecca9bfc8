"""The results of docs/fitting-models.md: fits of the bundled text and of two published studies.

python -m benchmarks.accuracy_fitting [text] [priming] [reading]
"""

import sys
from dataclasses import replace
from typing import Any

import numpy as np

import lexpect
from lexpect.data.space import Space, load_space

_SHOWN = ["parameter", "median", "lower", "upper", "r_hat", "ess_bulk", "note"]
STUDIES = {
    "reading": ("brothers", {"response": "rt", "item": "item", "subject": "subject"}),
    "priming": ("spp", {"response": "z_rt", "item": "target", "family": "normal"}),
}
"""Each study's data set, and the arguments of its fit."""


def _show(title: str, fit: Any, pattern: str) -> None:
    summary = lexpect.report(fit)
    rows = summary[summary["parameter"].str.match(pattern)]
    print(f"\n{title}\n{rows[_SHOWN].to_string(index=False, float_format='{:.4g}'.format)}")
    worst = (
        summary["r_hat"].max(),
        summary["ess_bulk"].min(),
        fit["sample_stats"]["diverging"].sum(),
    )
    print(
        "R-hat at most {:.3f}, bulk ESS at least {:.0f}, {:d} divergences".format(*worst),
        flush=True,
    )


def shuffled(space: Space) -> Space:
    """The same held-out words, dealt at random to documents of the same lengths."""
    ids = np.random.default_rng(0).permutation(
        np.concatenate([text.ids for text in space.held_out])
    )
    parts = np.split(ids, np.cumsum([len(text.ids) for text in space.held_out]))
    dealt = (text._replace(ids=part) for text, part in zip(space.held_out, parts, strict=False))
    return replace(space, held_out=tuple(dealt))


def text() -> None:
    fits: dict[str, dict[str, Any]] = {
        "The default": {},
        "Words shuffled across documents": {"space": shuffled(load_space())},
        "--preset paper": {"preset": "paper"},
        "--preset paper --counts 50": {"preset": "paper", "counts": 50},
        "--by-group": {"by_group": True},
    }
    for title, options in fits.items():
        _show(title, lexpect.fit(**options), "prior_weight|sample_size|(group_)?update_weight")


def behaviour(study: str) -> None:
    name, options = STUDIES[study]
    trials = lexpect.datasets.load(name)
    fits = {
        "with the gain": lexpect.fit(trials, **options),
        "baseline": lexpect.fit(trials, **options, gain=False),
    }
    for title, fit in fits.items():
        _show(f"{name}: {title}", fit, "update_weight|effect")
    print(f"\n{lexpect.compare(fits).round(2).to_string(index=False)}", flush=True)


if __name__ == "__main__":
    for part in sys.argv[1:] or ("text", *STUDIES):
        text() if part == "text" else behaviour(part)
