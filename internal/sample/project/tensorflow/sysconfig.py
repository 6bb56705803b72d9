"""How this copy was built."""

from . import _native

# The macro SAMPLE_NOTE as the host compiler saw it, and as nvcc did (None without CUDA).
note = _native.note
cuda_note = _native.cuda_note


def get_build_info():
    # type: () -> dict[str, bool]
    return {"is_cuda_build": cuda_note is not None, "is_rocm_build": False}
