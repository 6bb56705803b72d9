#include "tensorflow/core/gpu.h"
#include "tensorflow/core/gpu_runtime.h"
#include "tensorflow/core/public/version.h"

namespace tensorflow::gpu {

// Each thread computes one element.
__global__ void MatMulKernel(const float* a, const float* b, float* out, Shape shape) {
  const size_t element = static_cast<size_t>(blockIdx.x) * blockDim.x + threadIdx.x;
  if (element >= shape.rows * shape.columns) return;
  const size_t row = element / shape.columns, column = element % shape.columns;
  float sum = 0;
  for (size_t i = 0; i < shape.inner; ++i) sum += a[row * shape.inner + i] * b[i * shape.columns + column];
  out[element] = sum;
}

const char* Note() { return SAMPLE_NOTE; }

const char* Platform() { return GPU_PLATFORM; }

int Count() {
  int count = 0;
  return GPU(GetDeviceCount)(&count) == GPU(Success) ? count : 0;
}

const char* MatMul(int device, const float* a, const float* b, float* out, Shape shape) {
  constexpr size_t kThreads = 256;
  const size_t a_size = shape.rows * shape.inner, b_size = shape.inner * shape.columns;
  const size_t out_size = shape.rows * shape.columns;
  if (out_size == 0) return nullptr;
  float* memory = nullptr;
  GPU(Error_t) status = GPU(SetDevice)(device);
  if (!status) status = GPU(Malloc)(&memory, (a_size + b_size + out_size) * sizeof(float));
  if (!status) status = GPU(Memcpy)(memory, a, a_size * sizeof(float), GPU(MemcpyHostToDevice));
  if (!status) status = GPU(Memcpy)(memory + a_size, b, b_size * sizeof(float), GPU(MemcpyHostToDevice));
  if (!status) {
    MatMulKernel<<<(out_size + kThreads - 1) / kThreads, kThreads>>>(memory, memory + a_size, memory + a_size + b_size, shape);
    status = GPU(GetLastError)();
  }
  if (!status) status = GPU(Memcpy)(out, memory + a_size + b_size, out_size * sizeof(float), GPU(MemcpyDeviceToHost));
  (void)GPU(Free)(memory);
  return status ? GPU(GetErrorString)(status) : nullptr;
}

}  // namespace tensorflow::gpu
