"""Compiling with XLA, whose defaults take longer to compile these models than to run them."""

from collections.abc import Callable
from contextlib import suppress
from functools import cache
from typing import Any

import jax

_OWN_LOOPS = {"xla_cpu_experimental_ynn_fusion_type": ""}
_HASTY = {"xla_backend_optimization_level": 0, "xla_llvm_disable_expensive_passes": True}


@cache
def _known_options() -> set[str]:
    """They come and go between versions, and XLA refuses one that it does not know."""
    known = set()
    for name, value in (_HASTY | _OWN_LOOPS).items():
        with suppress(jax.errors.JaxRuntimeError):
            jax.jit(lambda: None, compiler_options={name: value}).lower().compile()
            known.add(name)
    return known


def compiled(
    function: Callable[..., Any], *, hastily: bool = False, own_loops: bool = False
) -> Any:
    """`jax.jit`. Hasty code compiles in a third of the time, and runs in three times the time.

    XLA's own loops sum small arrays three times as fast as the library that it otherwise calls.
    """
    options = (_HASTY if hastily else {}) | (_OWN_LOOPS if own_loops else {})
    return jax.jit(
        function, compiler_options={k: options[k] for k in options.keys() & _known_options()}
    )
