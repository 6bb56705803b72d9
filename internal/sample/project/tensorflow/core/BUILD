package(default_visibility = ["//visibility:public"])

config_setting(
    name = "using_cuda",
    define_values = {"using_cuda": "true"},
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
        "//conditions:default": ["gpu_absent.cc"],
    }),
    hdrs = ["gpu.h"],
    copts = select({
        ":using_cuda": ["-x cuda"],
        "//conditions:default": [],
    }),
    linkstatic = True,
    deps = [
        ":matmul",
        ":version",
    ] + select({
        ":using_cuda": ["@local_config_cuda//cuda:cudart_static"],
        "//conditions:default": [],
    }),
)

cc_test(
    name = "matmul_test",
    size = "small",
    srcs = ["matmul_test.cc"],
    deps = [":matmul"],
)
