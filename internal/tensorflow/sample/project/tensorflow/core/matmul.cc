#include "tensorflow/core/matmul.h"

#include "stride/dot.h"

namespace tensorflow {

void MatMul(const float* a, const float* b, float* out, Shape shape) {
  for (size_t row = 0; row < shape.rows; ++row) {
    for (size_t column = 0; column < shape.columns; ++column) {
      *out++ = stride::Dot(a + row * shape.inner, b + column, shape.columns, shape.inner);
    }
  }
}

}  // namespace tensorflow
