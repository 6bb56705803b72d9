"""Tensors of float32, and their operations, each with its derivative."""

import numpy as np

from . import _device, _native

MYPY = False
if MYPY:
    from typing import Any, Callable

    Array = np.ndarray[Any, Any]
    # An operand, and how a gradient of the result becomes a gradient of that operand.
    Edge = tuple["Tensor", Callable[[Array], Array]]

float32 = np.float32

# Each open GradientTape has a list here, which gets the operations in the order that they run.
recordings = []  # type: list[list[tuple[Tensor, tuple[Edge, ...]]]]


class Tensor(object):
    # Makes `array * tensor` come here instead of to NumPy.
    __array_ufunc__ = None

    def __init__(self, value, device=_device.CPU):
        # type: (object, int) -> None
        self._value = np.array(value, float32, order="C")  # type: Array
        self.shape = self._value.shape
        self.device = _device.full_name(device)

    def numpy(self):
        # type: () -> Array
        return self._value.copy()

    def __array__(self, dtype=None, copy=None):
        # type: (Any, object) -> Array
        return self._value.astype(dtype or float32)

    def __float__(self):
        # type: () -> float
        return float(self._value.item())

    def __add__(self, other):
        # type: (object) -> Tensor
        b = _tensor(other)
        total = Tensor(self._value + b._value)
        return _record(total, (self, lambda g: g), (b, lambda g: g))

    def __mul__(self, other):
        # type: (object) -> Tensor
        b = _tensor(other)
        x, y = self._value, b._value
        return _record(Tensor(x * y), (self, lambda g: g * y), (b, lambda g: g * x))

    def __sub__(self, other):
        # type: (object) -> Tensor
        return self + _tensor(other) * -1

    def __rsub__(self, other):
        # type: (object) -> Tensor
        return _tensor(other) - self

    __radd__ = __add__
    __rmul__ = __mul__


class Variable(Tensor):
    def __init__(self, initial_value, dtype=float32):
        # type: (object, object) -> None
        Tensor.__init__(self, constant(initial_value, dtype))

    def assign_sub(self, delta):
        # type: (object) -> Variable
        self._value = np.array(self._value - _tensor(delta)._value, order="C")
        return self


def _tensor(value):
    # type: (object) -> Tensor
    return value if isinstance(value, Tensor) else Tensor(value)


def _record(result, *edges):
    # type: (Tensor, *Edge) -> Tensor
    for recording in recordings:
        recording.append((result, edges))
    return result


def constant(value, dtype=float32):
    # type: (object, object) -> Tensor
    if dtype != float32:
        raise TypeError("tensors here hold only float32, not %r" % (dtype,))
    return Tensor(value)


def matmul(a, b):
    # type: (object, object) -> Tensor
    left, right = _tensor(a), _tensor(b)
    x, y = left._value, right._value
    if x.ndim != 2 or y.ndim != 2 or x.shape[1] != y.shape[0]:
        raise ValueError("cannot multiply shapes %s and %s" % (x.shape, y.shape))
    (rows, inner), columns, device = x.shape, y.shape[1], _device.current()
    product = Tensor(np.zeros((rows, columns)), device)
    _native.matmul(x, y, product._value, rows, inner, columns, device)
    return _record(product, (left, lambda g: g.dot(y.T)), (right, lambda g: x.T.dot(g)))


def square(x):
    # type: (object) -> Tensor
    return _tensor(x) * x


def reduce_mean(x):
    # type: (object) -> Tensor
    operand = _tensor(x)
    share = np.ones(operand.shape) / operand._value.size  # type: Array
    return _record(Tensor(operand._value.mean()), (operand, lambda g: g * share))
