"""Gradients, by going backwards through the recorded operations."""

import numpy as np

from . import _tensor


def _sum_to(gradient, shape):
    # type: (_tensor.Array, tuple[int, ...]) -> _tensor.Array
    """Undoes broadcasting."""
    padded = (1,) * (np.ndim(gradient) - len(shape)) + shape
    spread = tuple(axis for axis, size in enumerate(padded) if size == 1)
    return np.reshape(np.sum(gradient, axis=spread), shape)


class GradientTape(object):
    def __init__(self):
        # type: () -> None
        self._recording = []  # type: list[tuple[_tensor.Tensor, tuple[_tensor.Edge, ...]]]

    def __enter__(self):
        # type: () -> GradientTape
        _tensor.recordings.append(self._recording)
        return self

    def __exit__(self, *exception):
        # type: (*object) -> None
        _tensor.recordings.pop()

    def gradient(self, target, sources):
        # type: (_tensor.Tensor, list[_tensor.Tensor]) -> list[_tensor.Tensor | None]
        """Returns the gradient of target for each source; None if it played no part."""
        known = {target: np.ones(target.shape)}  # type: dict[_tensor.Tensor, _tensor.Array]
        for result, edges in reversed(self._recording):
            if result in known:
                for operand, derive in edges:
                    part = _sum_to(derive(known[result]), operand.shape)
                    known[operand] = part + known.get(operand, 0)
        return [_tensor.Tensor(known[s]) if s in known else None for s in sources]
