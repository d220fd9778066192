#!/usr/bin/env bash
# Installs the committed source in three ways, and runs a part of the default experiment in an empty folder.
set -euo pipefail

cd "$(dirname "$0")/../.."
project=$PWD
scratch=$(mktemp -d)

# Sharing the project's target folder saves building the dependencies twice more. The project's own
# crate is removed from it each time, so that cargo cannot take one build for another.
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$project/target}
forget_build() { cargo clean --quiet --release --package boardsweep --package boardsweep-python --manifest-path "$project/Cargo.toml"; }
trap 'forget_build; rm -rf "$scratch"' EXIT

# Whether every file was packed shows without the minutes that optimising takes.
unoptimised=profile.release.package.boardsweep.opt-level=0

with_cargo() { cargo install --quiet --locked --config "$unoptimised" --root .. "$@"; }

with_pip() {
    python3 -m venv ..
    MATURIN_PEP517_ARGS="--config $unoptimised" ../bin/pip install --quiet --no-deps "$@"
}

check() {
    local way=$1
    shift
    echo "Installing from $way"
    forget_build
    mkdir -p "$scratch/$way/empty"
    (
        cd "$scratch/$way/empty"
        "$@"
        ../bin/boardsweep run cherry-o --games 0 >/dev/null
        ../bin/boardsweep sweep --set size=3..5 --set seed=1..6 --set games=100 | tail -n 1
        test -s results/board-size/summary.parquet
        test -s results/board-size/plots/01-mean-by-size.png
    )
}

cargo package --quiet --locked --no-verify --target-dir "$scratch/packed"
tar -xzf "$scratch"/packed/package/boardsweep-*.crate -C "$scratch"
check package with_cargo --path "$scratch"/boardsweep-*/
check git with_cargo --git "file://$project" --rev "$(git rev-parse HEAD)" boardsweep
check pip-git with_pip "git+file://$project@$(git rev-parse HEAD)"
