# Each recipe is a script or a few cargo commands, which also work without just.

set positional-arguments

[private]
default:
    @{{ quote(just_executable()) }} --list --unsorted

# Run experiments; with none, board-size
sweep *args:
    @cargo run --release --locked -- sweep "$@"

# Run the tests
test *args:
    cargo test --release --locked "$@"

# Check the formatting, and run the linter
lint:
    cargo fmt --all --check
    cargo clippy --all-targets -- -D warnings
    cargo clippy --all-targets --no-default-features -- -D warnings
    cargo clippy --all-targets --no-default-features --features sweep -- -D warnings

# Build the Python wheel into dist/; needs maturin
wheel:
    rm -f dist/boardsweep-*.whl
    maturin build --release --out dist

# Test the wheel in a fresh virtual environment, with its manual and its notebook
check-python: wheel
    cargo clippy --workspace -- -D warnings
    tests/system/python.sh

# Measure speed and memory; sections: kernels rules crowd threads exact sweep scale design files python
bench *sections:
    @cargo bench --locked --bench ratios -- "$@"

# Install from the package and from git, and run each in an empty folder
check-install:
    tests/system/install.sh

# Test the NEON kernel; needs qemu-user and a cross compiler for aarch64
check-arm:
    tests/system/arm.sh

# Type-check for Windows and macOS; needs the standard library for both
check-platforms:
    tests/system/platforms.sh

# Sweep on a real one-node Slurm cluster; needs root, slurm-wlm and munge
check-slurm:
    cargo build --release --locked
    tests/system/slurm-cluster.sh tests/system/slurm.sh
