#include "tensorflow/core/gpu.h"

namespace tensorflow::gpu {

const char* Note() { return nullptr; }

const char* Platform() { return ""; }

int Count() { return 0; }

const char* MatMul(int, const float*, const float*, float*, Shape) { return "this build has no GPU code"; }

}  // namespace tensorflow::gpu
