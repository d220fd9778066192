#!/usr/bin/env bash
# The kernels' tests on an emulated ARM CPU. Needs qemu-user, aarch64-linux-gnu-gcc, and Rust's
# standard library for the target: `rustup target add aarch64-unknown-linux-gnu`.
set -euo pipefail
cd "$(dirname "$0")/../.."

export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_LINKER=aarch64-linux-gnu-gcc
export CARGO_TARGET_AARCH64_UNKNOWN_LINUX_GNU_RUNNER="qemu-aarch64 -L /usr/aarch64-linux-gnu"
# conda-forge has the standard library for ARM only for Rust 1.94, which can build the engines.
cargo test --release --locked --no-default-features --lib --ignore-rust-version \
    --config profile.release.package.boardsweep.debug-assertions=true \
    --config profile.release.package.boardsweep.overflow-checks=true \
    --target aarch64-unknown-linux-gnu --target-dir "${CARGO_TARGET_DIR:-target}/arm" \
    -- engine::roll --skip one_at_a_time
