"""Asks as the scripts since 1.3 do, taking end of input for the default."""

import os
import sys


def get_input(question):
    # type: (str) -> str
    builtins = sys.modules.get("__builtin__") or sys.modules["builtins"]
    try:
        return str(getattr(builtins, "raw_input", input)(question))
    except EOFError:
        return ""


def get_var(environ_cp, var_name, subject):
    # type: (dict[str, str], str, str) -> str
    return environ_cp.get(var_name) or get_input("What about " + subject + "? ")


environ_cp = dict(os.environ)
cuda = get_var(environ_cp, "TF_NEED_CUDA", "CUDA")
cudnn = get_var(environ_cp, "TF_CUDNN_VERSION", "cuDNN")
print("path=" + environ_cp.get("PYTHONPATH", ""))
print("finished: cuda=" + cuda + " cudnn=" + cudnn)
