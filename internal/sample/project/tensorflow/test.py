"""Questions that tests ask."""

from . import sysconfig


def is_built_with_cuda():
    # type: () -> bool
    return sysconfig.get_build_info()["is_cuda_build"]
