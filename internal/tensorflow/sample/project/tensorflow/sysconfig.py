"""How this copy was built."""

from . import _native

# The macro SAMPLE_NOTE as the host compiler saw it, and as the GPU's did (None without one).
note = _native.note
cuda_note = _native.cuda_note


def get_build_info():
    # type: () -> dict[str, bool]
    return {"is_cuda_build": _native.gpu_platform == "cuda", "is_rocm_build": _native.gpu_platform == "rocm"}
