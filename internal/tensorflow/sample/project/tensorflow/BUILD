cc_binary(
    name = "_native.so",
    srcs = ["native.cc"],
    # Python 2.7's headers use a keyword that C++17 dropped.
    copts = ["-Wno-register"],
    linkshared = True,
    deps = [
        "//tensorflow/core:gpu",
        "//tensorflow/core:matmul",
        "//tensorflow/core:version",
        "@local_config_python//:headers",
    ],
)

filegroup(
    name = "python_package",
    srcs = glob([
        "*.py",
        "*.pyi",
    ]) + [":_native.so"],
    visibility = ["//visibility:public"],
)
