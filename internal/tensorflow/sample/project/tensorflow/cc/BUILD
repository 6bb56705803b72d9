cc_binary(
    name = "tutorials_example_trainer",
    srcs = ["example_trainer.cc"],
    deps = ["//tensorflow/core:matmul"],
)
