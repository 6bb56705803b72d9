#ifndef TENSORFLOW_CORE_GPU_RUNTIME_H_
#define TENSORFLOW_CORE_GPU_RUNTIME_H_

// HIP's names are CUDA's with another prefix, so one kernel serves both.
#ifdef TENSORFLOW_USE_ROCM
#include <hip/hip_runtime.h>
#define GPU(name) hip##name
#define GPU_PLATFORM "rocm"
#else
#include "tensorflow/stream_executor/cuda/cuda_runtime_13_0.inc"
#include "tensorflow/stream_executor/cuda/cudnn_9_0.inc"
#define GPU(name) cuda##name
#define GPU_PLATFORM "cuda"
#endif

#endif  // TENSORFLOW_CORE_GPU_RUNTIME_H_
