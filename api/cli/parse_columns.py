"""The columns of `lexpect parse` that a terminal shows, and how its rows are grouped."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from ..models.networks.ambiguities import AMBIGUITIES, MV_RR, Ambiguity
from .options import Layout

_DESIGN = ("item", "condition")
_VERDICT = ("garden_path", "ambiguity", "final_reading", "disambiguating_word", "times_behind")
_COSTS = ("surprisal_bits", "lm_surprisal_bits", "reanalysis_ms")
_EFFECT = ("region", "items", "surprisal_bits", "low", "high", "items_positive")
_IN_THE_RUNNING = 0.3


def terminal_view(
    by: str, ambiguity: str | None
) -> tuple[Sequence[str] | Callable[[Any], Sequence[str]], Layout]:
    """The last two arguments of `emit`."""
    if by == "word":
        return partial(_word_columns, ambiguity), Layout(["sentence_id", "sentence", *_DESIGN])
    if by == "sentence":
        shown = (*_DESIGN, *_VERDICT, "reanalysis_ms")
        return shown, Layout(["text", "note"], above=["text"], below=["note"])
    if by == "effect":
        return (*_EFFECT, *_COSTS[1:], "all_regions_ms"), Layout(["contrast"], ["contrast"])
    if by == "region":
        return partial(_region_columns, ambiguity), Layout(_DESIGN)
    if by == "contrast":
        return ("item", "region", "contrast", *_COSTS), Layout(["item"])
    return (), Layout([])


def _column(frame: Any, name: str) -> Any:
    """Ours, which has a prefix if the user's table took the name."""
    return frame.filter(regex=f"^(lexpect_)*{name}$").iloc[:, -1]


def _asked(name: str | None) -> list[Ambiguity]:
    letters = "".join(filter(str.isalpha, name or "")).upper()
    return [each for each in AMBIGUITIES if each.label.replace("/", "") == letters]


def _word_columns(asked: str | None, frame: Any) -> list[str]:
    """The ambiguities at hand are those whose second reading is ever in the running."""

    def own(ambiguity: Ambiguity) -> list[str]:
        prefix = "" if ambiguity == MV_RR else f"{ambiguity.key}_"
        first, second = (f"{prefix}p_{name.lower()}" for name in ambiguity.names[:2])
        ratios = (f"{ambiguity.key}_ratio{end}" for end in ("", "_low", "_high"))
        return [first, second, *ratios, f"{prefix}pruned"]

    peaks = {each: _column(frame, own(each)[1]).fillna(0).max() for each in AMBIGUITIES}
    at_hand = _asked(asked) or [each for each in AMBIGUITIES if peaks[each] > _IN_THE_RUNNING]
    # Several ambiguities leave no room for their first readings.
    theirs = (name for each in at_hand or [MV_RR] for name in own(each)[len(at_hand) > 1 :])
    return [*_DESIGN, "word", "target", "text", *_COSTS, *theirs]


def _region_columns(asked: str | None, frame: Any) -> list[str]:
    """The ambiguities at hand are those whose second reading ever leads."""
    name = "{.key}_log2_ratio".format
    at_hand = _asked(asked) or [each for each in AMBIGUITIES if frame[name(each)].min() < 0]
    return [*_DESIGN, "region", "text", *_COSTS, *map(name, at_hand)]
