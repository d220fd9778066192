#!/usr/bin/env bash
# Tests the wheel in dist/ as a user without Rust would install it, outside the checkout.
set -euo pipefail

cd "$(dirname "$0")/../.."
project=$PWD
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

python3 -m venv "$scratch/venv"
cd "$scratch"
without_rust() { PATH=$scratch/venv/bin "$@"; }
without_rust pip install --quiet "$project"/dist/boardsweep-*-abi3-*.whl
without_rust boardsweep sweep | tail -n 1
test -s results/board-size/report.html

export PATH=$scratch/venv/bin:$PATH
pip install --quiet --no-compile --requirement "$project/python/tests/requirements.txt"
pytest --quiet -p no:cacheprovider "$project/python/tests"
(cd "$project" && mypy --cache-dir "$scratch/mypy")
cp "$project/examples/board_size.ipynb" .
jupyter nbconvert --execute --to html --log-level WARN board_size.ipynb
