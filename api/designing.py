"""`design`: stimuli for priming and word-learning experiments."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from ._output import check_outputs, deliver, notice_words, shown_progress
from ._space_queries import Words, given_table, word_table
from .analysis.design import prime_design
from .analysis.design.candidates import candidates_of
from .analysis.design.cue_design import choose_cues
from .data import limits
from .data.arrays import Floats, Indices
from .data.errors import LexpectError, notice
from .data.files.atomic import PathLike
from .data.files.frames import is_frame
from .data.files.tables import Columns, Table, TableSource
from .data.limits import check_range
from .data.spaces.space import Space, SpaceSource
from .models.ice import ice_model
from .models.similarity.association import Association
from .models.similarity.vectors import word_vectors

_MEANINGS = ("meaning1", "meaning2")


def design(
    targets: Words | None = None,
    *,
    file: TableSource | None = None,
    columns: Columns = None,
    primes: int = 1,
    cues: int | None = None,
    controls: str = "matched",
    norms: Words | None = None,
    match: str | Sequence[str] | None = None,
    tolerance: Mapping[str, float] | None = None,
    min_effect: float = 0.0,
    min_frequency: float = 3.5,
    exclude: Words | None = None,
    taboo: bool = False,
    any_part_of_speech: bool = False,
    space: SpaceSource = None,
    preset: str = "default",
    seed: int = 0,
    balance: PathLike | None = None,
    output: PathLike | None = None,
) -> pd.DataFrame:
    """Counterbalanced lists of related and matched unrelated primes for the targets.

    Primes come from the `word` column of `norms`, if given, and are matched on frequency, length,
    part of speech and its columns `match`. With `controls="re-paired"`, a target's unrelated prime
    is instead another target's related one. `taboo` lets obscenities in. The balance reached is in
    the result's `attrs["balance"]`, and is written to `balance`. With `cues`, the input is pairs
    of meanings (two words, or columns `meaning1` and `meaning2`), and the result is that many cue
    words for each meaning.
    """
    check_outputs([targets, file, norms, exclude, space], [output, balance])
    check_range("primes", primes, 1, 2)
    check_range("seed", seed, 0)
    if not min_effect >= 0:
        raise LexpectError(f"min_effect must be 0 or more, not {min_effect}.")
    if controls not in ("matched", "re-paired"):
        raise LexpectError(f"controls is matched or re-paired, not {controls[:40]!r}.")
    is_re_paired = controls == "re-paired"
    if is_re_paired and tolerance:
        raise LexpectError("Re-paired controls are the related primes again: give no --tolerance.")
    if cues is not None and (
        primes != 1 or is_re_paired or match or tolerance or min_effect or balance
    ):
        raise LexpectError(
            "--cues takes no --primes, --controls, --match, --tolerance, --min-effect or --balance."
        )
    columns = dict(columns or {})
    norm_columns = {"word": columns.pop("word")} if "word" in columns else None
    roles = ("target",) if cues is None else _MEANINGS
    if cues is None:
        table = word_table(targets, file, "target", columns)
    else:
        table = _meaning_table(targets, file, columns)
    check_range("The number of targets", len(table), 1, limits.DESIGN_TARGETS)
    model = ice_model(space, preset)
    words = [word for row in zip(*map(table.texts, roles), strict=True) for word in row]
    ids, notes = _rows(model.space, words, len(roles))
    kept = np.flatnonzero(notes == "")
    listed, values = _read_norms(norms, match, norm_columns)
    banned = [] if exclude is None else word_table(exclude, None, "word", None).texts("word")
    pool = candidates_of(model.space, listed, values, min_frequency, words + banned, taboo)
    if any_part_of_speech:
        pool = pool._replace(parts_of_speech=None)
    if listed is not None and len(pool.words) < len(listed):
        notice(
            f"Using {len(pool.words):,} of the {len(listed):,} listed words. The rest are targets, "
            "excluded, taboo, rare, function words, forms of another, or lack a norm."
        )
    with shown_progress() as progress:
        if cues is not None:
            check_range("cues", cues, 1, 2 * limits.DESIGN_TARGETS // len(words))
            vectors = word_vectors(model.space, preset, progress=progress)
            association = Association(model.space, preset)
            rows, found = choose_cues(vectors, association, ids[kept], pool, cues)
            return deliver(_with_notes(table, found, kept[rows], notes), output)
        words = [words[row] for row in kept]
        allowed = prime_design.tolerances_of(pool.features, dict(tolerance or {}))
        choice = prime_design.choose_primes(
            model, words, ids[kept, 0], pool, allowed, primes, min_effect, is_re_paired, progress
        )
    if len(words) % 2**primes:
        notice(
            f"A list's conditions are of equal size only with a multiple of {2**primes} targets."
        )
    rows, trials = prime_design.trial_lists(model, words, pool, choice, seed)
    reached = deliver(
        prime_design.balance_table(pool.features, {} if is_re_paired else allowed, choice), balance
    )
    result = deliver(_with_notes(table, trials, kept[rows], notes), output)
    result.attrs["balance"] = reached.to_dict("records")
    return result


def _meaning_table(meanings: Words | None, file: TableSource | None, columns: Columns) -> Table:
    if isinstance(meanings, Iterable) and not isinstance(meanings, str) and not is_frame(meanings):
        meanings = list(meanings)
        if len(meanings) == 2 and file is None:
            return Table(pd.DataFrame([meanings], columns=_MEANINGS))
    return given_table(meanings, file, _MEANINGS, columns)


def _rows(space: Space, words: list[str], width: int) -> tuple[Indices, np.ndarray]:
    """(items, width): each word's row in the space; and for each item, why it cannot be used."""
    rows, reasons = zip(*map(space.row_of, words), strict=True)
    notes = np.array([max(item) for item in np.reshape(reasons, (-1, width)).tolist()], object)
    if notes.all():
        raise LexpectError(f"No item can be used. {'; '.join(list(dict.fromkeys(notes))[:5])}.")
    notice_words(
        "left out for lack of a vector", (w for w, r in zip(words, reasons, strict=True) if r)
    )
    repeated = np.flatnonzero(pd.Series(rows).duplicated() & (np.array(rows) >= 0))
    if width == 1 and len(repeated):
        again, first = words[repeated[0]], words[rows.index(rows[repeated[0]])]
        raise LexpectError(f"No word is reused, but targets {first!r} and {again!r} are one word.")
    return np.reshape(rows, (-1, width)), notes


def _with_notes(
    table: Table, results: Mapping[str, Any], rows: Indices, notes: np.ndarray
) -> pd.DataFrame:
    """An item that could not be used keeps one row, at the end, with its note."""
    rows = np.append(rows, np.flatnonzero(notes != ""))
    found = pd.DataFrame(results)
    if len(rows) > len(found):
        whole = dict.fromkeys(found.select_dtypes("integer"), "Int64")
        found = found.astype(whole).reindex(range(len(rows)))
    return table.with_results(
        {name: found[name].array for name in found} | {"note": notes[rows]}, rows
    )


def _read_norms(
    norms: Words | None, match: str | Sequence[str] | None, columns: Columns
) -> tuple[list[str] | None, dict[str, Floats]]:
    names = [match] if isinstance(match, str) else list(match or ())
    if norms is None:
        if names:
            raise LexpectError("--match names columns of --norms; give that table too.")
        return None, {}
    table = word_table(norms, None, "word", columns)
    if not names and table.frame.shape[1] > 1:
        notice("The norms only list the candidates. Name the columns to match on with --match.")
    return table.texts("word"), {name: table.numbers(name) for name in names}
