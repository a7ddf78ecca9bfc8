"""`design`: stimuli for priming and word-learning experiments."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from ._output import check_outputs, deliver, shown_progress
from ._space_queries import Words, given_table, word_table
from .analysis import prime_design
from .analysis.cue_design import choose_cues
from .data import limits
from .data.arrays import Floats, Indices
from .data.atomic import PathLike
from .data.errors import LexpectError, notice
from .data.limits import check_range
from .data.space import Space, SpaceSource
from .data.tables import Columns, Table, TableSource
from .models.association import Association
from .models.ice import ice_model
from .models.similarity import word_vectors

_MEANINGS = ("meaning1", "meaning2")


def design(
    targets: Words | None = None,
    *,
    file: TableSource | None = None,
    columns: Columns = None,
    primes: int = 1,
    cues: int | None = None,
    norms: Words | None = None,
    match: str | Sequence[str] | None = None,
    tolerance: Mapping[str, float] | None = None,
    min_effect: float = 0.0,
    min_frequency: float = 3.5,
    exclude: Words | None = None,
    space: SpaceSource = None,
    preset: str = "default",
    seed: int = 0,
    balance: PathLike | None = None,
    output: PathLike | None = None,
) -> pd.DataFrame:
    """Counterbalanced lists of related and matched unrelated primes for the targets.

    Primes come from the `word` column of `norms`, if given, and are matched on frequency, length
    and its columns `match`. The balance reached is in the result's `attrs["balance"]`, and is
    written to `balance`. With `cues`, the input is pairs of meanings (two words, or columns
    `meaning1` and `meaning2`), and the result is that many cue words for each meaning.
    """
    check_outputs([targets, file, norms, exclude, space], [output, balance])
    check_range("primes", primes, 1, 2)
    check_range("seed", seed, 0)
    if not min_effect >= 0:
        raise LexpectError(f"min_effect must be 0 or more, not {min_effect}.")
    if cues is not None and (primes != 1 or match or tolerance or min_effect or balance):
        raise LexpectError(
            "--cues takes no --primes, --match, --tolerance, --min-effect or --balance."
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
    ids = _rows(model.space, words, distinct=cues is None)
    listed, values = _read_norms(norms, match, norm_columns)
    banned = [] if exclude is None else word_table(exclude, None, "word", None).texts("word")
    pool = prime_design.candidates_of(model.space, listed, values, min_frequency, words + banned)
    if listed is not None and len(pool.words) < len(listed):
        notice(
            f"Using {len(pool.words):,} of the {len(listed):,} listed words. The rest are targets, "
            "excluded, rare, function words, forms of another, or lack a norm."
        )
    with shown_progress() as progress:
        if cues is not None:
            check_range("cues", cues, 1, 2 * limits.DESIGN_TARGETS // len(words))
            vectors = word_vectors(model.space, preset, progress=progress)
            association = Association(model.space, preset)
            rows, found = choose_cues(vectors, association, ids.reshape(-1, 2), pool.ids, cues)
            return deliver(table.with_results(found, rows), output)
        allowed = prime_design.tolerances_of(pool.features, dict(tolerance or {}))
        choice = prime_design.choose_primes(
            model, words, ids, pool, allowed, primes, min_effect, progress
        )
    if len(words) % 2**primes:
        notice(
            f"A list's conditions are of equal size only with a multiple of {2**primes} targets."
        )
    rows, trials = prime_design.trial_lists(model, words, pool, choice, seed)
    reached = deliver(prime_design.balance_table(pool.features, allowed, choice), balance)
    result = deliver(table.with_results(trials, rows), output)
    result.attrs["balance"] = reached.to_dict("records")
    return result


def _meaning_table(meanings: Words | None, file: TableSource | None, columns: Columns) -> Table:
    if isinstance(meanings, Iterable) and not isinstance(meanings, str | pd.DataFrame):
        meanings = list(meanings)
        if len(meanings) == 2 and file is None:
            return Table(pd.DataFrame([meanings], columns=_MEANINGS))
    return given_table(meanings, file, _MEANINGS, columns)


def _rows(space: Space, words: list[str], distinct: bool) -> Indices:
    rows, reasons = zip(*map(space.row_of, words), strict=True)
    if problems := list(dict.fromkeys(filter(None, reasons))):
        more = f"; and {len(problems) - 5} more" * (len(problems) > 5)
        raise LexpectError(f"Some words have no vector. {'; '.join(problems[:5])}{more}.")
    repeated = np.flatnonzero(pd.Series(rows).duplicated())
    if distinct and len(repeated):
        again, first = words[repeated[0]], words[rows.index(rows[repeated[0]])]
        raise LexpectError(f"No word is reused, but targets {first!r} and {again!r} are one word.")
    return np.array(rows)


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
