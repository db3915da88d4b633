#!/bin/bash
# Checks the example programs with strict mypy, against the package as it is laid out once installed.
set -euo pipefail
cd "$(dirname "$0")/.."

site=.mypy_cache/installed
rm -rf "$site"
mkdir -p "$site"
cp -R kubewright "$site"
cp -R components "$site/kubewright"
# Each is called __main__, and mypy takes only one module of a name.
for program in examples/programs/*/; do
  cp "$program/__main__.py" "$site/$(basename "$program" | tr - _).py"
done
cd "$site"
exec mypy --config-file ../../pyproject.toml --cache-dir ../examples --follow-imports silent ./*.py "$@"
