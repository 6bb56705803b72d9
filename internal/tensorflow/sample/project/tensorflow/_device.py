"""Where matmul runs. All other arithmetic is NumPy's, on the CPU."""

import re

from . import _native

CPU = -1

_chosen = [CPU]


def current():
    # type: () -> int
    """Returns the index of the chosen GPU, or CPU."""
    return _chosen[-1]


def full_name(index):
    # type: (int) -> str
    kind = "CPU:0" if index == CPU else "GPU:%d" % index
    return "/job:localhost/replica:0/task:0/device:" + kind


class device(object):
    """A context in which work goes to one device, such as "/CPU:0" or "/GPU:0"."""

    def __init__(self, name):
        # type: (str) -> None
        match = re.search(r"(?:CPU:0|GPU:(\d+))$", name.upper())
        if not match:
            raise ValueError("%r is not a device; try /CPU:0 or /GPU:0" % name)
        self._index = int(match.group(1) or CPU)
        if self._index != CPU and self._index >= _native.gpu_count():
            raise RuntimeError("this machine and build have no device " + name)

    def __enter__(self):
        # type: () -> None
        _chosen.append(self._index)

    def __exit__(self, *exception):
        # type: (*object) -> None
        _chosen.pop()
