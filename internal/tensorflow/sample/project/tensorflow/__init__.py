"""The few calls of TensorFlow 2 that it takes to multiply matrices and train a small model."""

from . import _native, config, sysconfig, test
from ._device import device
from ._tape import GradientTape
from ._tensor import Tensor, Variable, constant, float32, matmul, reduce_mean, square

__all__ = [
    "GradientTape",
    "Tensor",
    "Variable",
    "config",
    "constant",
    "device",
    "executing_eagerly",
    "float32",
    "matmul",
    "reduce_mean",
    "square",
    "sysconfig",
    "test",
]

__version__ = _native.version


def executing_eagerly():
    # type: () -> bool
    return True
