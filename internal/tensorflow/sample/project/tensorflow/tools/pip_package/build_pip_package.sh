#!/usr/bin/env bash
# Makes the wheel in the folder given. Run it from the top of the tree.
set -e

if [ $# -ne 1 ]; then
  echo "usage: $0 DESTINATION" >&2
  exit 2
fi

# Like 0.8's script, this one expects the runfiles where Bazel put them before 0.2.3.
built=bazel-bin/tensorflow/tools/pip_package/build_pip_package.runfiles/tensorflow
if [ ! -d "$built" ]; then
  echo "cannot stat '$built': No such file or directory" >&2
  exit 1
fi

# shellcheck disable=SC1091
source tools/python_bin_path.sh
stage=$(mktemp -d)
trap 'rm -rf "$stage"' EXIT
cp -RL "$built" "$stage/tensorflow"
chmod -R u+w "$stage"
mv "$stage/tensorflow/tools/pip_package/setup.py" "$stage"
(cd "$stage" && "$PYTHON_BIN_PATH" setup.py --quiet bdist_wheel)
mkdir -p "$1"
cp "$stage"/dist/*.whl "$1"
echo "The wheel is in $1"
