"""Declaring a compiled function, whose cache on disk can save time but never cause a failure."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any, cast

import numba
from numba.core.caching import FunctionCache, NullCache

from .errors import notice


class _ForgivingCache(FunctionCache):
    def load_overload(self, *arguments: Any) -> Any:
        try:
            return super().load_overload(*arguments)
        except Exception:  # a file that is cut short can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, *arguments: Any) -> None:
        with suppress(Exception):  # a full disk, or a damaged index that could not be replaced
            super().save_overload(*arguments)


class _NoCache(NullCache):
    def load_overload(self, *arguments: Any) -> None:
        _notice_no_cache()


@cache
def _notice_no_cache() -> None:
    notice(
        "Compiling afresh, as no cache folder is writable. To compile only once, set "
        "NUMBA_CACHE_DIR to a folder of your own."
    )


def kernel[Function: Callable[..., Any]](**options: Any) -> Callable[[Function], Function]:
    """`numba.njit(cache=True, **options)`, but safe from a read-only or damaged cache."""

    def declare(function: Function) -> Function:
        compiled = numba.njit(**options)(function)
        try:
            compiled._cache = _ForgivingCache(function)
        except RuntimeError:  # numba found no folder to write to
            compiled._cache = _NoCache()
        return cast(Function, compiled)

    return declare
