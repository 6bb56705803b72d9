#ifndef TENSORFLOW_CORE_GPU_H_
#define TENSORFLOW_CORE_GPU_H_

#include "tensorflow/core/matmul.h"

namespace tensorflow::gpu {

// Returns SAMPLE_NOTE as nvcc or hipcc saw it, or null in a build for the CPU.
const char* Note();

// Returns "cuda", "rocm" or "".
const char* Platform();

// Returns how many GPUs can be used, which is none without a driver.
int Count();

// Does tensorflow::MatMul on a GPU. Returns null, or what went wrong.
const char* MatMul(int device, const float* a, const float* b, float* out, Shape shape);

}  // namespace tensorflow::gpu

#endif  // TENSORFLOW_CORE_GPU_H_
