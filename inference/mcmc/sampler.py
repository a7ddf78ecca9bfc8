"""NUTS for a NumPyro model: compiled once, started near the mode, a chain to a thread.

Compiled JAX code releases the interpreter's lock, so threads use every core. Unlike extra XLA
devices they need no global setting, and unlike processes no `__main__` guard.
"""

import threading
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from operator import itemgetter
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

from ...data import limits
from ...data.errors import LexpectError
from ...data.limits import check_range
from ...data.progress import Progress, silent
from ...data.workers import local_workers
from .compiling import compiled

Arrays = dict[str, NDArray[Any]]
BoundModel = Callable[..., Any]
"""`model()` conditions on the observations, and `model(observed=False)` simulates them."""
_STANDARD, _FREE = "_standard", "_free"
_BLOCK = 25
_TARGETS = (0.8, 0.95, 0.99)
_MOST_REFINEMENTS = 6
_PILOT: dict[str, Any] = {"chains": 2, "warmup": 50, "draws": 150, "target_accept": 0.8}


@dataclass(frozen=True)
class Sampling:
    chains: int = 4
    warmup: int = 500
    draws: int = 1000
    seed: int = 0
    target_accept: float | None = None
    """None tries 0.8, and starts again at 0.95 and then 0.99 if a draw diverges."""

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


def check_exact_size(vectors: int, dimensions: int) -> None:
    if 8 * vectors * dimensions > limits.TABLE_BYTES:
        raise LexpectError(
            f"The exact model would hold {vectors:,} vectors of {dimensions:,} context words. "
            "Give it fewer words, shorter passages or lower `dimensions`."
        )


def _flat(name: str, shape: tuple[int, ...]) -> Any:
    return numpyro.sample(name, dist.Normal().expand(shape).to_event().mask(False))


def standard(name: str, shape: tuple[int, ...]) -> Any:
    """A site with a flat density, which the model maps so that its posterior is near N(0, 1)."""
    return _flat(name + _STANDARD, shape)


def free(name: str, shape: tuple[int, ...]) -> Any:
    """A site with a flat density, whose mode is looked for from 0."""
    return _flat(name + _FREE, shape)


class Sampler:
    """Samples `model(data)`, for any data of the same shapes, without compiling again.

    `record(data)` is the model with whatever else each draw should keep. `own_loops` is as in
    `compiled`.
    """

    def __init__(
        self,
        model: Callable[[Any], None],
        record: Callable[[Any], None],
        sampling: Sampling,
        own_loops: bool = False,
    ) -> None:
        self.model, self.record, self.sampling = model, record, sampling
        self._gradient = compiled(jax.value_and_grad(self._potential), hastily=True)
        self._begin = compiled(
            lambda *start: self._kernel(None, None, 0.9, *start)[0], hastily=True
        )
        self._advance = compiled(self._block, own_loops=own_loops)
        self._values = compiled(self._recorded, own_loops=own_loops)
        self._sites: dict[str, Any] = {}

    def run(
        self,
        data: Any,
        starts: Mapping[str, Sequence[float]] | None = None,
        seed: int | None = None,
        progress: Progress = silent,
        refined: Callable[[Arrays], Any] | None = None,
        is_pilot: bool = False,
    ) -> Chains:
        """`starts` lists unconstrained values of a site from which to look for the mode.

        `refined` takes what is recorded at the mode, and gives `data` that map the same
        posterior more nearly to a standard normal. A pilot takes a few rough draws in warm-up.
        """
        with jax.enable_x64(True):
            data = jax.device_put(data)
            self._sites = self._sites or self._find_sites(data)
            progress("Compiling", 0, None)
            mode = self._mode(data, starts or {})
            for _ in range(_MOST_REFINEMENTS if refined else 0):
                assert refined
                points = np.tile(self._whole(mode), (_BLOCK, 1))
                values = jax.device_get(self._values(points, jax.random.key(0), data))
                data = jax.device_put(refined({name: x[0] for name, x in values.items()}))
                earlier, mode = mode, self._descend(mode, data)
                if self._objective(earlier, data)[0] < self._objective(mode, data)[0] + 0.5:
                    break
            frame = jax.device_put((mode, self._root(mode, data)))
        sampling = replace(self.sampling, seed=self.sampling.seed if seed is None else seed)
        sampling = replace(sampling, **_PILOT) if is_pilot else sampling
        *hopeful, last = _TARGETS if sampling.target_accept is None else (sampling.target_accept,)
        for target in hopeful:
            if chains := self._chains(data, frame, target, sampling, progress, may_diverge=False):
                return chains
        chains = self._chains(data, frame, last, sampling, progress, may_diverge=True)
        assert chains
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

    def _whole(self, point: NDArray[Any]) -> NDArray[Any]:
        """The hyperparameters at `point`, and the standard sites at 0."""
        return np.pad(point, (0, sum(value.size for value in self._sites.values()) - len(point)))

    def _objective(self, point: NDArray[Any], data: Any) -> tuple[float, NDArray[Any]]:
        value, gradient = jax.device_get(self._gradient(self._whole(point), data))
        if np.isfinite(value) and np.isfinite(gradient[: len(point)]).all():
            return float(value), gradient[: len(point)]
        return np.inf, np.zeros_like(point)

    def _descend(self, point: NDArray[Any], data: Any) -> NDArray[Any]:
        if not len(point):
            return point
        with np.errstate(all="ignore"):
            return minimize(self._objective, point, (data,), jac=True, options={"gtol": 0.01}).x

    def _mode(self, data: Any, starts: Mapping[str, Sequence[float]]) -> NDArray[Any]:
        sites = {name: x.size for name, x in self._sites.items() if not name.endswith(_STANDARD)}
        names = np.repeat(np.array(list(sites), str), np.array(list(sites.values()), int))
        mode = self._descend(np.where(np.char.endswith(names, _FREE), 0.0, -1.0), data)
        for name, values in starts.items():
            tries = [np.where(np.isin(names, [name, name + _FREE]), x, mode) for x in values]
            best = min([mode, *tries], key=lambda point: self._objective(point, data)[0])
            mode = self._descend(best, data)
        if self._objective(mode, data)[0] == np.inf:
            raise LexpectError("The model gives these data no probability. Check the priors.")
        return mode

    def _root(self, mode: NDArray[Any], data: Any) -> NDArray[Any]:
        """A square root of the hyperparameters' covariance at their mode.

        Sampling in these coordinates saves most of the gradients that warm-up would take.
        """
        step = 1e-4
        slopes = [
            self._objective(mode + way, data)[1] - self._objective(mode - way, data)[1]
            for way in step * np.eye(len(mode))
        ]
        curvatures, axes = np.linalg.eigh(np.reshape(slopes, (len(mode),) * 2) / (2 * step))
        return np.asarray((axes / np.sqrt(np.maximum(curvatures, 0.5))) @ axes.T)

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
            return {name: values[name] for name in values if not name.endswith((_STANDARD, _FREE))}

        return jax.lax.map(one, (flats, jax.random.split(key, len(flats))))

    def _chains(
        self,
        data: Any,
        frame: Any,
        target: float,
        sampling: Sampling,
        progress: Progress,
        may_diverge: bool,
    ) -> Chains | None:
        warmup, draws, count, seed = sampling.warmup, sampling.draws, sampling.chains, sampling.seed
        firsts = range(0, warmup + draws, _BLOCK)
        size = sum(value.size for value in self._sites.values())
        positions = np.random.default_rng(seed).uniform(-2, 2, (count, size))
        lock, stopped, done = threading.Lock(), threading.Event(), [0] * count

        def chain(number: int) -> Any:
            with jax.enable_x64(True):  # the setting belongs to the thread
                keys = list(
                    jax.random.split(jax.random.key(seed), (count, len(firsts) + 1))[number]
                )
                with lock:
                    state = self._first_state(positions[number], keys.pop(), data, frame)
                parts = []
                for first, key in zip(firsts, keys, strict=True):
                    if stopped.is_set():
                        return None
                    state, (flats, stats) = self._advance(state, data, frame, target)
                    if first + _BLOCK > warmup:
                        kept = itemgetter(slice(max(0, warmup - first), warmup + draws - first))
                        block = jax.device_get((self._values(flats, key, data), stats))
                        parts.append(jax.tree.map(kept, block))
                        if not may_diverge and parts[-1][1]["diverging"].any():
                            stopped.set()
                            return None
                    with lock:
                        done[number] += _BLOCK
                        progress("Sampling", sum(done), count * len(firsts) * _BLOCK)
                return jax.tree.map(lambda *rows: np.concatenate(rows), *parts)

        with local_workers(None) as workers:
            try:
                results = list(workers.executor.map(chain, range(count)))
            finally:
                stopped.set()  # so that an interrupt need not wait for the chains
        if None in results:
            return None
        values, stats = jax.tree.map(lambda *rows: np.stack(rows), *results)
        return Chains(values, stats, target)
