#!/usr/bin/env bash
# Type-checks the library and the command for Windows and macOS. Needs Rust's standard library for
# both: `rustup target add x86_64-pc-windows-msvc aarch64-apple-darwin`.
set -euo pipefail
cd "$(dirname "$0")/../.."

# Some dependencies compile C in their build scripts. A check links nothing, so a compiler that does
# nothing and an archiver that writes empty libraries will do, and neither platform's SDK is needed.
export TARGET_CC=true TARGET_AR=$PWD/tests/system/empty-archive.sh
cargo check --locked --target-dir "${CARGO_TARGET_DIR:-target}/platforms" \
    --target x86_64-pc-windows-msvc --target aarch64-apple-darwin
