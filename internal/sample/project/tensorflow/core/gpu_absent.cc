#include "tensorflow/core/gpu.h"

namespace tensorflow::gpu {

const char* Note() { return nullptr; }

int Count() { return 0; }

const char* MatMul(int, const float*, const float*, float*, Shape) { return "this build has no CUDA"; }

}  // namespace tensorflow::gpu
