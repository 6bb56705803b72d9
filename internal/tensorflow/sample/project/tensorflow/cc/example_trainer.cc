// Finds a matrix's largest eigenvalue by power iteration.

#include <math.h>
#include <stdio.h>

#include "tensorflow/core/matmul.h"

int main() {
  // Its eigenvalues are 2 and 1.
  const float matrix[] = {1.5, 0.5, 0.5, 1.5};
  float x[] = {1, 0}, y[2], lambda = 0;
  for (int step = 0; step < 40; ++step) {
    tensorflow::MatMul(matrix, x, y, {2, 2, 1});
    lambda = fmaxf(fabsf(y[0]), fabsf(y[1]));
    x[0] = y[0] / lambda;
    x[1] = y[1] / lambda;
  }
  printf("lambda = %f x = [%f %f]\n", lambda, x[0], x[1]);
  return 0;
}
