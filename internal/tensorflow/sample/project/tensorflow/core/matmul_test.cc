#include "tensorflow/core/matmul.h"

#include <stdio.h>

int main() {
  const float a[] = {1, 2, 3, 4, 5, 6}, b[] = {7, 8, 9, 10, 11, 12}, want[] = {58, 64, 139, 154};
  float got[4];
  tensorflow::MatMul(a, b, got, {2, 3, 2});
  for (int i = 0; i < 4; ++i) {
    if (got[i] != want[i]) {
      printf("element %d is %g, want %g\n", i, got[i], want[i]);
      return 1;
    }
  }
  return 0;
}
