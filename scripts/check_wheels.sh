#!/usr/bin/env bash
# Asks the package index whether every library has a wheel for macOS and Windows, so that
# nobody there needs a compiler. Nothing is installed or run.
# Usage: scripts/check_wheels.sh, after `make test` or `make lint` has made .venv
set -euo pipefail
cd "$(dirname "$0")/.."
export MACOSX_DEPLOYMENT_TARGET=15.0 # the oldest that the pinned faiss has wheels for

resolve() {
    .venv/bin/python -m uv pip compile pyproject.toml --quiet --only-binary :all: "$@" >/dev/null ||
        { echo "No wheels with: $*" >&2 && false; }
}

# Side by side, since the time goes in waiting for the index.
started=()
check() {
    local platform=$1 pythons=$2 python
    shift 2
    for python in $pythons; do
        local target=(--python-platform "$platform" --python-version "$python" "$@")
        resolve "${target[@]}" &
        started+=($!)
        resolve "${target[@]}" --constraints constraints.txt &
        started+=($!)
    done
}

check aarch64-apple-darwin "3.11 3.14" --extra cluster --extra semantic
check x86_64-pc-windows-msvc "3.11 3.14" --extra cluster --extra semantic
# PyTorch and ONNX Runtime have no wheels for Intel Macs, and rawpy has none there for Python 3.14.
check x86_64-apple-darwin "3.11 3.13" --extra cluster

failed=0
for job in "${started[@]}"; do
    wait "$job" || failed=1
done
[ $failed = 0 ] && echo "Wheels resolve for macOS and Windows, with constraints.txt and without."
