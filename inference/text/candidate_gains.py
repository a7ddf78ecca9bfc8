"""ICE's pass through a text for many candidates at each place, and many update weights at once.

The weights lie side by side in single precision, so that one instruction serves several.
"""

from typing import Any

import numba
import numpy as np
from scipy.special import expit

from ...data.kernels import kernel

LOGITS = np.linspace(-10.5, 5, 32)
"""The update weights at which gains are computed."""
DISTANCES = np.array([1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 24, 32, 48, 64, 96, 128])
"""How far back the words lie whose links with each candidate are computed."""
_UPDATE_WEIGHTS = expit(LOGITS)
_RESCALE_EVERY = 10  # words, after which the largest weight would overflow
_SMALLEST = np.float32(1e-30)


@numba.njit(inline="always")
def _log(x: Any) -> Any:
    """To single precision, in arithmetic that can be vectorised, as the library's cannot."""
    bits = np.float32(x).view(np.int32)
    exponent = np.int32(np.int32(bits - 0x3F3504F3) >> 23)  # leaves a mantissa within √2 of 1
    mantissa = np.int32(bits - np.int32(exponent << 23)).view(np.float32)
    z = (mantissa - np.float32(1)) / (mantissa + np.float32(1))
    series = np.float32(2 / 3) + z * z * (np.float32(2 / 5) + z * z * np.float32(2 / 7))
    return np.float32(exponent) * np.float32(np.log(2)) + z * (np.float32(2) + z * z * series)


@kernel(nogil=True, fastmath=True, error_model="numpy")
def read_document(cells, width, background, words, places, candidates, gains, links):  # type: ignore[no-untyped-def]
    """Adds to `gains` (places, candidates, LOGITS) and `links` (places, candidates, DISTANCES)."""
    starts, columns, p, lifts, raised = cells
    # Were these constants, the loops over them would be unrolled and not vectorised.
    weights, distances = gains.shape[2], links.shape[2]
    # m / null = floor + scale * excess, as in ICE's own pass.
    excess, earlier = (
        np.zeros((width, weights), np.float32),
        np.zeros((width, distances), np.float32),
    )
    decay, read = np.ones(weights), 0
    for number, place in enumerate(places):
        for word in words[read:place]:
            if (read := read + 1) % _RESCALE_EVERY == 0:
                scale = decay.astype(np.float32)
                for column in range(width):
                    for k in range(weights):
                        excess[column, k] = max(excess[column, k] * scale[k], _SMALLEST)
                decay[:] = 1
            decay *= 1 - _UPDATE_WEIGHTS
            step = (_UPDATE_WEIGHTS / decay).astype(np.float32)
            for cell in range(starts[word], starts[word + 1]):
                for k in range(weights):
                    excess[columns[cell], k] += step[k] * lifts[cell]
        untouched = np.maximum((1 - _UPDATE_WEIGHTS) ** place, _SMALLEST)
        floor = (background + (1 - background) * untouched).astype(np.float32)
        scale = ((1 - background) * decay).astype(np.float32)
        before = words[place - DISTANCES[place >= DISTANCES]]
        for k, word in enumerate(before):
            for cell in range(starts[word], starts[word + 1]):
                earlier[columns[cell], k] = raised[cell]
        for candidate, word in enumerate(candidates[number]):
            gain, link = gains[number, candidate], links[number, candidate]
            for cell in range(starts[word], starts[word + 1]):
                column, share = columns[cell], p[cell]
                for k in range(weights):
                    gain[k] += share * _log(floor[k] + scale[k] * excess[column, k])
                for k in range(distances):
                    link[k] += share * earlier[column, k]
        for k, word in enumerate(before):
            for cell in range(starts[word], starts[word + 1]):
                earlier[columns[cell], k] = 0
