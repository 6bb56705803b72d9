#ifndef STRIDE_DOT_H_
#define STRIDE_DOT_H_

#include <stddef.h>

namespace stride {

// Returns the dot product of n neighbours from a and n values from b that lie b_step apart.
inline float Dot(const float* a, const float* b, size_t b_step, size_t n) {
  double sum = 0;
  for (size_t i = 0; i < n; ++i) sum += static_cast<double>(a[i]) * b[i * b_step];
  return static_cast<float>(sum);
}

}  // namespace stride

#endif  // STRIDE_DOT_H_
