#!/usr/bin/env bash
# Installs exactly the lower bounds of the base install in a new environment, and runs tests there.
# Usage: scripts/check_lowest.sh [PYTEST ARGUMENTS], after `make test` or `make lint` has made .venv
# Run it on the oldest Python that morelike supports: old releases lack wheels for new ones.
set -euo pipefail
cd "$(dirname "$0")/.."
[ $# -gt 0 ] || set -- tests/decoding tests/indexing/test_format_suites.py \
    tests/encoders/test_pretrained_real.py::test_a_phrase_mostly_picks_the_region_of_a_small_thing
unset PYTHONDONTWRITEBYTECODE # or every process would compile the new libraries again
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
uv() { .venv/bin/python -m uv --quiet "$@"; }

# Pins, since a resolver that is asked for the lowest would pass over a bound that cannot be met.
.venv/bin/python - >"$scratch/wanted.txt" <<'PYTHON'
import tomllib

with open("pyproject.toml", "rb") as file:
    for requirement in tomllib.load(file)["project"]["dependencies"]:
        print(requirement.replace(">=", "=="))
print("httpx", "psutil", "pytest", sep="\n")
PYTHON

# uv keeps what its output file holds where it can, so all else stays at its tested version.
cp constraints.txt "$scratch/versions.txt"
uv venv --python .venv/bin/python "$scratch/env"
python=$scratch/env/bin/python
uv pip compile --python "$python" --only-binary :all: "$scratch/wanted.txt" -o "$scratch/versions.txt"
uv pip install --python "$python" -r "$scratch/versions.txt" --editable .
"$python" -m pytest --quiet -p no:cacheprovider "$@"
