// cuDNN, up to the series in this file's name.
#include "cuda/cudnn_version.h"

static_assert(CUDNN_MAJOR < 10, "this tree has no code for cuDNN 10");
