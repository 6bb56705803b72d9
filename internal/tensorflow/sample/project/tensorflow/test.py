"""Questions that tests ask."""

from . import sysconfig


def is_built_with_cuda():
    # type: () -> bool
    return sysconfig.get_build_info()["is_cuda_build"]


def is_built_with_rocm():
    # type: () -> bool
    return sysconfig.get_build_info()["is_rocm_build"]
