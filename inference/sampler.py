"""NUTS for a NumPyro model: compiled once, started near the mode, a chain to a thread.

Compiled JAX code releases the interpreter's lock, so threads use every core. Unlike extra XLA
devices they need no global setting, and unlike processes no `__main__` guard.
"""

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist
from jax.flatten_util import ravel_pytree
from numpy.typing import NDArray
from numpyro import handlers
from numpyro.infer.hmc import hmc
from numpyro.infer.util import ParamInfo, constrain_fn, potential_energy
from scipy.optimize import minimize

from ..data.errors import LexpectError
from ..data.limits import check_range
from ..data.progress import Progress, silent
from ..data.workers import local_workers

Arrays = dict[str, NDArray[Any]]
_STANDARD, _SIGNED = "_standard", "_signed"
_BLOCK = 25
_TARGETS = (0.9, 0.99)


@dataclass(frozen=True)
class Sampling:
    chains: int = 4
    warmup: int = 500
    draws: int = 1000
    seed: int = 0
    target_accept: float | None = None
    """None tries 0.9, and 0.99 if that diverges."""

    def __post_init__(self) -> None:
        ranges = {"chains": (1, 64), "warmup": (0, 10**5), "draws": (4, 10**5), "seed": (0, 2**32)}
        for name, (low, high) in ranges.items():
            check_range(name, getattr(self, name), low, high)
        if self.target_accept is not None and not 0 < self.target_accept < 1:
            raise LexpectError("target_accept must be between 0 and 1.")


class Chains(NamedTuple):
    """Arrays whose first two axes are chain and draw."""

    values: Arrays
    stats: Arrays
    target_accept: float


def standard(name: str, shape: tuple[int, ...]) -> jax.Array:
    """A site with a flat density, which the model maps so that its posterior is near N(0, 1)."""
    return numpyro.sample(name + _STANDARD, dist.Normal().expand(shape).to_event().mask(False))


def signed(name: str, prior: dist.Distribution, unit: float) -> jax.Array:
    """An SD with either sign, for a model whose density does not depend on that sign.

    On the log scale, an SD that may be near 0 has a long tail that NUTS crosses slowly.
    """
    value = unit * numpyro.sample(name + _SIGNED, dist.Normal().mask(False))
    numpyro.factor(f"{name}_density", prior.log_prob(numpyro.deterministic(name, jnp.abs(value))))
    return value


class Sampler:
    """Samples `model(data)`, for any data of the same shapes, without compiling again.

    `record(data)` is the model with whatever else each draw should keep.
    """

    def __init__(
        self, model: Callable[[Any], None], record: Callable[[Any], None], sampling: Sampling
    ) -> None:
        self.model, self.record, self.sampling = model, record, sampling
        self._gradient = jax.jit(jax.value_and_grad(self._potential))
        self._begin = jax.jit(lambda point, key: self._kernel(None, None, 0.9, point, key)[0])
        self._advance = jax.jit(self._block)
        self._values = jax.jit(self._recorded)
        self._sites: dict[str, Any] = {}

    def run(
        self,
        data: Any,
        starts: Mapping[str, Sequence[float]] | None = None,
        seed: int | None = None,
        progress: Progress = silent,
    ) -> Chains:
        """`starts` lists unconstrained values of a site from which to look for the mode."""
        with jax.enable_x64(True):
            data = jax.device_put(data)
            self._sites = self._sites or self._find_sites(data)
            progress("Compiling", 0, None)
            frame = jax.device_put(self._whitening(data, starts or {}))
        given = self.sampling.target_accept
        for target in _TARGETS if given is None else (given,):
            chains = self._chains(
                data, frame, target, self.sampling.seed if seed is None else seed, progress
            )
            if not chains.stats["diverging"].any():
                break
        return chains

    def _find_sites(self, data: Any) -> dict[str, Any]:
        """The latent sites at 0, unconstrained. The few hyperparameters come before the rest."""

        def latent(data: Any) -> dict[str, Any]:
            trace = handlers.trace(handlers.seed(self.model, 0)).get_trace(data)
            sampled = [site for site in trace.values() if site["type"] == "sample"]
            return {site["name"]: site["value"] for site in sampled if not site["is_observed"]}

        shapes = jax.eval_shape(latent, data)
        order = sorted(shapes, key=lambda name: name.endswith(_STANDARD))
        return {name: np.zeros(shapes[name].shape) for name in order}

    def _unflatten(self, flat: jax.Array) -> dict[str, jax.Array]:
        values = ravel_pytree(list(self._sites.values()))[1](flat)
        return dict(zip(self._sites, values, strict=True))

    def _potential(self, flat: jax.Array, data: Any) -> jax.Array:
        return potential_energy(self.model, (data,), {}, self._unflatten(flat))

    def _whitening(self, data: Any, starts: Mapping[str, Sequence[float]]) -> tuple[Any, Any]:
        """The hyperparameters' mode and a square root of their covariance there.

        Sampling in these coordinates saves most of the gradients that warm-up would take.
        """
        names = [name for name in self._sites if not name.endswith(_STANDARD)]
        rest = np.zeros(sum(value.size for value in self._sites.values()) - len(names))
        unit = np.eye(len(names))
        if not names:
            return np.zeros(0), unit

        def objective(point: NDArray[Any]) -> tuple[float, NDArray[Any]]:
            value, gradient = self._gradient(np.concatenate([point, rest]), data)
            gradient = np.asarray(gradient)[: len(names)]
            if np.isfinite(value) and np.isfinite(gradient).all():
                return float(value), gradient
            return np.inf, np.zeros_like(point)

        def descend(point: NDArray[Any]) -> NDArray[Any]:
            with np.errstate(all="ignore"):
                return minimize(objective, point, jac=True, options={"gtol": 0.01}).x

        mode = descend(np.full(len(names), -1.0))
        for name, values in starts.items():
            tries = [np.where(unit[names.index(name)], value, mode) for value in values]
            mode = descend(min([mode, *tries], key=lambda point: objective(point)[0]))
        if objective(mode)[0] == np.inf:
            raise LexpectError("The model gives these data no probability. Check the priors.")
        step = 1e-4
        slopes = [objective(mode + step * way)[1] - objective(mode - step * way)[1] for way in unit]
        curvatures, axes = np.linalg.eigh(np.array(slopes) / (2 * step))
        return mode, (axes / np.sqrt(np.maximum(curvatures, 0.5))) @ axes.T

    @staticmethod
    def _placed(position: jax.Array, frame: Any) -> jax.Array:
        mode, root = frame
        return jnp.concatenate([mode + root @ position[: len(mode)], position[len(mode) :]])

    def _kernel(self, data: Any, frame: Any, target: Any, point: ParamInfo, key: Any) -> Any:
        start, step = hmc(lambda position: self._potential(self._placed(position, frame), data))
        state = start(
            point,
            self.sampling.warmup,
            step_size=0.25,
            target_accept_prob=target,
            trajectory_length=None,
            rng_key=key,
        )
        return state, step

    def _first_state(self, position: NDArray[Any], key: Any, data: Any, frame: Any) -> Any:
        """Uses the gradient that is compiled already."""
        mode, root = jax.device_get(frame)
        few = len(mode)
        energy, gradient = self._gradient(np.r_[mode + root @ position[:few], position[few:]], data)
        gradient = np.asarray(gradient)
        point = ParamInfo(position, energy, np.r_[gradient[:few] @ root, gradient[few:]])
        return self._begin(point, key)

    def _block(self, state: Any, data: Any, frame: Any, target: Any) -> Any:
        point = ParamInfo(state.z, state.potential_energy, state.z_grad)
        step = self._kernel(data, frame, target, point, state.rng_key)[1]

        def transition(state: Any, _: None) -> Any:
            state = step(state)
            stats = {
                "diverging": state.diverging,
                "energy": state.energy,
                "lp": -state.potential_energy,
                "n_steps": state.num_steps,
                "acceptance_rate": state.accept_prob,
                "step_size": state.adapt_state.step_size,
            }
            return state, (self._placed(state.z, frame), stats)

        return jax.lax.scan(transition, state, length=_BLOCK)

    def _recorded(self, flats: jax.Array, key: jax.Array, data: Any) -> Any:
        def one(draw: Any) -> Any:
            point = self._unflatten(draw[0])
            model = handlers.seed(self.record, draw[1])
            values = constrain_fn(model, (data,), {}, point, return_deterministic=True)
            return {
                name: values[name] for name in values if not name.endswith((_STANDARD, _SIGNED))
            }

        return jax.lax.map(one, (flats, jax.random.split(key, len(flats))))

    def _chains(
        self, data: Any, frame: Any, target: float, seed: int, progress: Progress
    ) -> Chains:
        warmup, draws, count = self.sampling.warmup, self.sampling.draws, self.sampling.chains
        blocks = -(-(warmup + draws) // _BLOCK)
        size = sum(value.size for value in self._sites.values())
        positions = np.random.default_rng(seed).uniform(-2, 2, (count, size))
        lock, stopped, done = threading.Lock(), threading.Event(), [0] * count

        def chain(number: int) -> Any:
            with jax.enable_x64(True):  # the setting belongs to the thread
                keys = jax.random.split(jax.random.key(seed), 2 * count)
                with lock:
                    state = self._first_state(positions[number], keys[number], data, frame)
                parts: list[Any] = []
                while len(parts) < blocks and not stopped.is_set():
                    state, part = self._advance(state, data, frame, target)
                    parts.append(jax.device_get(part))
                    with lock:
                        done[number] += _BLOCK
                        progress("Sampling", sum(done), count * blocks * _BLOCK)
                if stopped.is_set():
                    return None
                flats, stats = jax.tree.map(
                    lambda *rows: np.concatenate(rows)[warmup : warmup + draws], *parts
                )
                return jax.device_get(self._values(flats, keys[count + number], data)), stats

        with local_workers(None) as workers:
            try:
                results = list(workers.executor.map(chain, range(count)))
            finally:
                stopped.set()  # so that an interrupt need not wait for the chains
        values, stats = jax.tree.map(lambda *rows: np.stack(rows), *results)
        return Chains(values, stats, target)
