#ifndef TENSORFLOW_CORE_MATMUL_H_
#define TENSORFLOW_CORE_MATMUL_H_

#include <stddef.h>

namespace tensorflow {

// The product of a rows-by-inner matrix and an inner-by-columns one.
struct Shape {
  size_t rows, inner, columns;
};

// Writes a times b to out. Matrices are stored row by row.
void MatMul(const float* a, const float* b, float* out, Shape shape);

}  // namespace tensorflow

#endif  // TENSORFLOW_CORE_MATMUL_H_
