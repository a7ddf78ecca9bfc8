"""The column to be explained, and the family and scale that suit its values."""

import re
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from ..arrays import Floats
from ..errors import LexpectError
from ..files.tables import Table
from .design import Scale
from .variables import Rows, numbers_of

_LOG_NAME = re.compile(r"(?<![a-z])(log|ln)(?![a-z])|^(log|ln|l)rt|rtlog")
_MOST_LOG = 20
_LOGISTIC_SD = np.pi / np.sqrt(3)


class Response(NamedTuple):
    values: Floats
    family: str
    logged: bool

    def scale(self, name: str) -> Scale:
        if np.ptp(self.values) <= 1e-9 * np.abs(self.values).max():
            raise LexpectError(f"'{name}' has the same value in every usable row.")
        if self.family == "bernoulli":
            return Scale(0.0, float(_LOGISTIC_SD), 0.0)
        linked = np.log(self.values) if self.logged else self.values
        return Scale(float(linked.mean()), float(linked.std()), float(self.values.min()))


def _is_a_log(values: Floats, name: str) -> bool:
    """Logs of milliseconds lie well above 0 and close together, which times in seconds do not."""
    words = re.sub(r"(?<=[a-z])(?=[A-Z])", "_", name).lower()
    is_narrow = np.quantile(values, 0.01) > 2 and values.std() < 0.2 * values.mean()
    return bool(values.max() < _MOST_LOG and (_LOG_NAME.search(words) or is_narrow))


def _against_a_log(values: Floats, name: str) -> str:
    if np.mean(values < 0) < 0.01:
        return "looks like a log already" * _is_a_log(values, name)
    negative = values[values < 0]
    if len(negative) > 1 and np.ptp(negative) == 0:
        raise LexpectError(
            f"'{name}' is {negative[0]:g} in {len(negative):,} rows and never otherwise negative. "
            "If that means missing, leave those cells empty; if not, give --family normal."
        )
    return "has negative values"


def read_response(
    table: Table,
    name: str,
    family: str | None,
    families: Mapping[str, Any],
    rows: Rows,
    notices: list[str],
    wants_log: bool = False,
) -> Response:
    """Each of `families` says whether it is `logged`, or None if that depends on the values."""
    if family not in (None, *families):
        raise LexpectError(f"There is no family {family!r}; use {', '.join(families)}.")
    values = numbers_of(table, name)
    rows.leave_out(~np.isfinite(values), f"'{name}' is empty")
    known = values[rows.kept()]
    is_binary = np.isin(known, (0, 1)).all()
    if family == "bernoulli" and not is_binary:
        other = known[~np.isin(known, (0, 1))][0]
        raise LexpectError(f"The bernoulli family needs 0 or 1, but '{name}' has {other:g}.")
    if is_binary and family not in (None, "bernoulli"):
        raise LexpectError(f"'{name}' is only 0 or 1: use the bernoulli family.")
    if is_binary:
        return Response(values, "bernoulli", False)
    logged = None if family is None else families[family].logged
    logged = True if wants_log and family in (None, "normal") else logged
    family = "lognormal" if logged and family in (None, "normal") else family
    reason = "" if logged is False else _against_a_log(known, name)
    if (logged or wants_log) and "negative" in reason:
        raise LexpectError(f"'{name}' has negative values, which have no log. Use normal.")
    if logged is None:
        logged = wants_log or not reason
        if not logged:
            chosen = "the family is normal" if family is None else "its log is not taken"
            notices.append(f"'{name}' {reason}, so {chosen}.")
    elif reason and not wants_log:
        notices.append(f"'{name}' {reason}, and {family} takes its log. Is normal meant?")
    rows.leave_out((values <= 0) & logged, f"'{name}' is not above 0")
    return Response(values, family or ("lognormal" if logged else "normal"), logged)
