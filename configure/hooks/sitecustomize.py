"""Takes over input() in configure.py, which would read end of input as "accept the default".

A question gets the answer of its variable once, which is how an empty one is given.
Otherwise it is written down and the script ends.
"""

import os
import sys


def asked_variable():
    # type: () -> str
    frame = sys._getframe()
    while frame.f_back is not None:
        frame = frame.f_back
        if "var_name" in frame.f_locals:
            return str(frame.f_locals["var_name"])
    return ""


def ask(prompt=""):
    # type: (str) -> str
    hooks = os.environ["TFWHEEL_HOOKS"]
    name = asked_variable()
    path = os.path.join(hooks, "answers", name)
    if os.path.isfile(path):
        with open(path) as answer:
            line = answer.read().rstrip("\n")
        os.remove(path)
        return line
    with open(os.path.join(hooks, "question"), "w") as question:
        question.write(name + "\n" + prompt)
    sys.stdout.flush()
    os._exit(1)


# The script would offer this folder as the place of Python's libraries.
others = os.environ.pop("PYTHONPATH", "").partition(os.pathsep)[2]
if others:
    os.environ["PYTHONPATH"] = others

builtins = sys.modules.get("__builtin__") or sys.modules["builtins"]
for function in ("input", "raw_input"):
    if hasattr(builtins, function):
        setattr(builtins, function, ask)
