#!/usr/bin/env bash
# Runs a command while a one-node Slurm cluster listens on loopback, then stops the cluster.
# Needs root, and Debian's slurm-wlm and munge. All state is in a temporary folder.
set -euo pipefail

for daemon in munged slurmctld slurmd; do
    command -v "$daemon" >/dev/null || { echo "$daemon is missing: install slurm-wlm and munge" >&2; exit 1; }
done
[ "$(id -u)" = 0 ] || { echo "the cluster's daemons need root" >&2; exit 1; }

state=$(mktemp -d)
chmod 755 "$state"
export SLURM_CONF=$state/slurm.conf

stop() {
    local status=$?
    [ "$status" = 0 ] || tail -n 8 "$state"/slurm*.log >&2 || true
    timeout 10 scancel --user=root 2>/dev/null || true
    for daemon in slurmd slurmctld munged; do
        pid=$(cat "$state/$daemon.pid" 2>/dev/null) && kill "$pid" 2>/dev/null || continue
        timeout 10 tail --pid="$pid" --sleep-interval=0.1 -f /dev/null || true
    done
    rm -rf "$state"
}
trap stop EXIT

host=$(hostname -s)
# The daemons listen on the address of the host's name, so that must be loopback.
case $(getent ahostsv4 "$host" | awk 'NR == 1 { print $1 }') in
    127.*) ;;
    *) echo "the host name $host must resolve to a loopback address" >&2; exit 1 ;;
esac

# The node claims four CPUs whatever it has, so that two tasks of two CPUs run side by side.
cat >"$SLURM_CONF" <<CONF
ClusterName=boardsweep
SlurmctldHost=$host(127.0.0.1)
SlurmctldPort=16817
SlurmdPort=16818
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket=$state/munge.socket
SlurmUser=root
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/node
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
SlurmctldLogFile=$state/slurmctld.log
SlurmdLogFile=$state/slurmd.log
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
SchedulerParameters=batch_sched_delay=0,sched_interval=1
MailProg=/bin/true
NodeName=$host NodeAddr=127.0.0.1 CPUs=4
PartitionName=main Nodes=ALL Default=YES State=UP
CONF

mkdir "$state/controller" "$state/node"
(umask 077 && head -c 128 /dev/urandom >"$state/munge.key")
munged --key-file="$state/munge.key" --socket="$state/munge.socket" --pid-file="$state/munged.pid" \
    --log-file="$state/munged.log" --seed-file="$state/munged.seed"
slurmctld
slurmd
timeout 60 sh -c 'until [ "$(sinfo --noheader --format=%t)" = idle ]; do sleep 0.2; done'

"$@"
