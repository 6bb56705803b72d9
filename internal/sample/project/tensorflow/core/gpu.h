#ifndef TENSORFLOW_CORE_GPU_H_
#define TENSORFLOW_CORE_GPU_H_

#include "tensorflow/core/matmul.h"

namespace tensorflow::gpu {

// Returns SAMPLE_NOTE as nvcc saw it, or null in a build without CUDA.
const char* Note();

// Returns how many GPUs can be used, which is none without a driver.
int Count();

// Does tensorflow::MatMul on a GPU. Returns null, or what went wrong.
const char* MatMul(int device, const float* a, const float* b, float* out, Shape shape);

}  // namespace tensorflow::gpu

#endif  // TENSORFLOW_CORE_GPU_H_
