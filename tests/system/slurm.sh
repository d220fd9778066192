#!/usr/bin/env bash
# Sweeps on a real Slurm, with one task cancelled on the way. Run it through slurm-cluster.sh.
set -euo pipefail

binary=$(cd "$(dirname "$0")/../.." && realpath "${CARGO_TARGET_DIR:-target}/release/boardsweep")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
folder="$scratch/it's a \"folder\" of 100%j"
mkdir "$folder"
cd "$folder"
cp "$binary" .

boardsweep() { timeout 300 "$folder/boardsweep" "$@"; }
fail() { echo "slurm.sh: $1" >&2; tail -n 5 -- *.log results/*/slurm/*/*.log >&2; exit 1; }
expect() { grep -qF -- "$1" "${@:2}" || fail "no \"$1\" in ${*:2}"; }
await() { for _ in $(seq 600); do "$@" && return; sleep 0.1; done; fail "gave up waiting for: $*"; }
queue_is_empty() { [ -z "$(squeue --noheader)" ]; }
has_stored_jobs() { compgen -G "results/*/jobs/*.jobs" >/dev/null; }

write_inputs() {
    printf '4,60\n97,12\n' >"my board.csv"
    cat >experiment.toml <<'TOML'
name = "a $(touch injected) `name`"
board = ["my board.csv", "classic"]
seed = "1..24"
games = 2e7
TOML
}

echo "Submitting four shards, and cancelling the first while it runs"
write_inputs
# On the portable kernel a shard lasts long enough to be cancelled, whatever the CPU.
BOARDSWEEP_KERNEL=portable boardsweep sweep experiment.toml --slurm 4 --wait -- --cpus-per-task=2 >first.log 2>&1 &
submitter=$!
await grep -q "The shards are job" first.log
# The jobs run from a frozen copy.
rm experiment.toml "my board.csv"
await has_stored_jobs
scancel "$(sed -n 's/^The shards are job \([0-9]*\).*/\1/p' first.log)_1"
status=0
wait "$submitter" || status=$?
[ "$status" = 1 ] || fail "--wait exited $status after a cancelled task"
expect "shard 1 of 4 did not finish" first.log
expect "shard 1 of 4 did not finish" results/*/slurm/*/assembly.log
! ls results/*/summary.parquet 2>/dev/null || fail "the assembly wrote tables without shard 1"

echo "Submitting again"
write_inputs
await queue_is_empty
boardsweep sweep experiment.toml --slurm 4 --wait >second.log 2>&1 || fail "the second submission failed"
runs=(results/*/slurm/*)
[ "$(cd "${runs[1]}" && echo shard-*.log)" = shard-1.log ] || fail "finished shards ran again"
expect "0 jobs computed, 48 reused" "${runs[1]}/assembly.log"
expect "Report:" second.log
[ -z "$(find "$scratch" -name injected)" ] || fail "a script ran the experiment's name"

echo "Comparing with a local run"
boardsweep sweep experiment.toml --out local --quiet --no-report
for table in summary lengths jumps; do
    cmp results/*/$table.parquet local/*/$table.parquet
done
boardsweep sweep experiment.toml --set games=100 --out 'back\slash 100%' --slurm 2 --wait >third.log 2>&1 ||
    fail "a path with a backslash failed"

echo "Submitting a throttled array that adds seeds"
cat >medians.toml <<'TOML'
size = "4..9"
games = 100
seed = { from = 1, to = 30, precision = "8%" }
TOML
hostname -s >nodes.txt
boardsweep sweep medians.toml --out cluster --slurm 4 --no-report \
    -- --array=1-4%2 --quiet --hold --nodefile=nodes.txt >fourth.log 2>&1 || fail "the throttled array was refused"
read -r shards assembly < <(sed -n 's/^The shards are job \([0-9]*\), and the assembly is job \([0-9]*\).*/\1 \2/p' fourth.log)
queued=$(squeue --noheader --sort=i --format=%i | xargs)
[ "$queued" = "${shards}_[1-4%2] $assembly" ] || fail "the queue holds $queued"
scontrol release "$shards,$assembly"
await queue_is_empty
expect "Seeds were added" cluster/medians/slurm/*/assembly.log
boardsweep sweep medians.toml --out alone --quiet --no-report
for table in summary lengths; do
    cmp {cluster,alone}/medians/$table.parquet
done

echo "Dealing one job among three tasks, and killing them while they run"
printf 'board = "classic"\ndie = "2d6"\novershoot = "win"\ngames = 1e9\n' >large.toml
await queue_is_empty
BOARDSWEEP_KERNEL=portable boardsweep sweep large.toml --out large --slurm 3 --wait >fourth.log 2>&1 &
submitter=$!
await grep -q "The shards are job" fourth.log
await compgen -G "large/*/jobs/*.blocks" >/dev/null
sleep "0.$((RANDOM % 10))"
array=$(sed -n 's/^The shards are job \([0-9]*\).*/\1/p' fourth.log)
scancel --state=RUNNING --signal=KILL --batch "$array"
scancel "$array"
! wait "$submitter" || fail "--wait succeeded after its tasks were killed"
expect "shards 1" fourth.log

echo "Submitting again, as four tasks"
await queue_is_empty
boardsweep sweep large.toml --out large --slurm 4 --wait >fifth.log 2>&1 || fail "the large job failed"
runs=(large/*/slurm/*)
[ "$(grep -l "(1 in part)" "${runs[1]}"/shard-*.log | wc -l)" = 4 ] || fail "the job was not dealt out"
expect "1 billion games were reused from stored blocks" "${runs[1]}/assembly.log"
boardsweep sweep large.toml --out local --quiet --no-report
for table in summary lengths; do
    cmp large/large/$table.parquet local/large/$table.parquet
done
echo "The cluster's tables equal the local ones."
