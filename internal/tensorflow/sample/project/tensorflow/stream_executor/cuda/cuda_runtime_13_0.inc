// The runtime, up to the series in this file's name.
#include <cuda_runtime.h>

static_assert(CUDART_VERSION < 14000, "this tree has no code for CUDA 14");
