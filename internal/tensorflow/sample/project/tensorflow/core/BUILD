package(default_visibility = ["//visibility:public"])

config_setting(
    name = "using_cuda",
    define_values = {"using_cuda": "true"},
)

config_setting(
    name = "using_rocm",
    define_values = {"using_rocm": "true"},
)

cc_library(
    name = "version",
    hdrs = ["public/version.h"],
)

cc_library(
    name = "matmul",
    srcs = ["matmul.cc"],
    hdrs = ["matmul.h"],
    linkstatic = True,
    deps = ["@stride"],
)

cc_library(
    name = "gpu",
    srcs = select({
        ":using_cuda": ["gpu.cu.cc"],
        ":using_rocm": ["gpu.cu.cc"],
        "//conditions:default": ["gpu_absent.cc"],
    }),
    hdrs = [
        "gpu.h",
        "gpu_runtime.h",
    ],
    copts = select({
        ":using_cuda": ["-x cuda"],
        ":using_rocm": ["-x rocm"],
        "//conditions:default": [],
    }),
    linkstatic = True,
    textual_hdrs = [
        "//tensorflow/stream_executor/cuda:cuda_runtime_13_0.inc",
        "//tensorflow/stream_executor/cuda:cudnn_9_0.inc",
    ],
    deps = [
        ":matmul",
        ":version",
    ] + select({
        ":using_cuda": ["@local_config_cuda//cuda:cudart_static"],
        ":using_rocm": ["@local_config_rocm//rocm:hip_runtime"],
        "//conditions:default": [],
    }),
)

cc_test(
    name = "matmul_test",
    size = "small",
    srcs = ["matmul_test.cc"],
    deps = [":matmul"],
)
