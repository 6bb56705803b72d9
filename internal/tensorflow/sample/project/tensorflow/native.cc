// The module tensorflow._native, for Python 2.7 and 3.

#define PY_SSIZE_T_CLEAN
#include <Python.h>

// As in TensorFlow, these tie the module to the libstdc++ whose headers it was built with.
#include <iostream>
#include <sstream>

#include "tensorflow/core/gpu.h"
#include "tensorflow/core/matmul.h"
#include "tensorflow/core/public/version.h"

namespace {

bool Holds(const Py_buffer& buffer, size_t rows, size_t columns) {
  return static_cast<size_t>(buffer.len) == rows * columns * sizeof(float);
}

PyObject* MatMul(PyObject*, PyObject* args) {
  Py_buffer a, b, out;
  unsigned rows, inner, columns;
  int gpu;
  if (!PyArg_ParseTuple(args, "s*s*w*IIIi", &a, &b, &out, &rows, &inner, &columns, &gpu)) return nullptr;
  auto floats = [](const Py_buffer& buffer) { return static_cast<float*>(buffer.buf); };
  const char* problem = nullptr;
  if (!Holds(a, rows, inner) || !Holds(b, inner, columns) || !Holds(out, rows, columns)) {
    problem = "the buffers do not have the sizes given";
  } else if (gpu < 0) {
    tensorflow::MatMul(floats(a), floats(b), floats(out), {rows, inner, columns});
  } else {
    problem = tensorflow::gpu::MatMul(gpu, floats(a), floats(b), floats(out), {rows, inner, columns});
  }
  PyBuffer_Release(&a);
  PyBuffer_Release(&b);
  PyBuffer_Release(&out);
  if (!problem) Py_RETURN_NONE;
  std::ostringstream message;
  message << "matmul: " << problem;
  return PyErr_Format(PyExc_RuntimeError, "%s", message.str().c_str());
}

PyObject* GpuCount(PyObject*, PyObject*) { return Py_BuildValue("i", tensorflow::gpu::Count()); }

PyMethodDef methods[] = {
    {"matmul", MatMul, METH_VARARGS, nullptr},
    {"gpu_count", GpuCount, METH_NOARGS, nullptr},
    {},
};

PyObject* AddConstants(PyObject* module) {
  if (!module) return nullptr;
  char version[64];
  snprintf(version, sizeof version, "%d.%d.%d%s", TF_MAJOR_VERSION, TF_MINOR_VERSION, TF_PATCH_VERSION, TF_VERSION_SUFFIX);
  PyModule_AddStringConstant(module, "version", version);
  PyModule_AddStringConstant(module, "note", SAMPLE_NOTE);
  PyModule_AddStringConstant(module, "gpu_platform", tensorflow::gpu::Platform());
  PyModule_AddObject(module, "cuda_note", Py_BuildValue("z", tensorflow::gpu::Note()));
  return module;
}

}  // namespace

#if PY_MAJOR_VERSION >= 3
PyMODINIT_FUNC PyInit__native() {
  static PyModuleDef definition = {PyModuleDef_HEAD_INIT, "_native", nullptr, -1, methods};
  return AddConstants(PyModule_Create(&definition));
}
#else
PyMODINIT_FUNC init_native() { AddConstants(Py_InitModule("_native", methods)); }
#endif
