#!/usr/bin/env bash
# Installs the last commit as a wheel and from a git URL, and searches the demo with each.
# Usage: [PYTHON=python3.13] scripts/check_install.sh
set -euo pipefail
checkout=$(cd "$(dirname "$0")/.." && pwd)
python=${PYTHON:-python3}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export MORELIKE_PORT=${MORELIKE_PORT:-8765} MORELIKE_TOKEN=$RANDOM$RANDOM$RANDOM

try_demo() {
    MORELIKE_DATA_HOME=$scratch/data-$1 "$python" "$checkout/scripts/try_server.py" \
        -- env/bin/morelike serve
}

# Without constraints.txt, as pipx does it: these are the versions that a user gets today.
"$python" -m venv env
git clone --quiet "$checkout" source
env/bin/pip wheel --quiet --no-deps --wheel-dir dist ./source
rm -rf source
env/bin/pip install --quiet --no-compile dist/morelike-*.whl
try_demo wheel

env/bin/pip uninstall --quiet --yes morelike
env/bin/pip install --quiet --no-compile "git+file://$checkout"
try_demo git
echo "The wheel and the git URL both work."
