#!/usr/bin/env bash
# Run a small config through a real one-node SLURM, and compare its tables with a local run's.
#
#   sudo apt-get install slurmctld slurmd slurm-client munge iproute2
#   sudo env PATH="$PATH" scripts/slurm_check.sh
#
# The cluster lives in a temporary folder, and in namespaces of its own: its network is loopback
# alone, and its processes end with this script. No system service or config is touched.
set -euo pipefail

root=$(cd "$(dirname "$0")/.." && pwd)
targets=(lore_vs_global)

fail() {
    echo "slurm_check: $*" >&2
    exit 1
}

wait_for() {
    for _ in $(seq 60); do
        if "${@:2}" >/dev/null 2>&1; then return; fi
        sleep 0.5
    done
    tail -n 20 ./*.log >&2
    fail "$1 did not start"
}

node_is_idle() { [[ $(sinfo --noheader --format=%T) == idle ]]; }

start_cluster() {
    hostname localhost
    ip link set lo up
    # SLURM resolves no name on a host whose only address is 127.0.0.1.
    ip address add 127.0.0.2/8 dev lo

    mkdir etc state spool
    mungekey --create --keyfile="$PWD/munge.key"
    munged --foreground --key-file="$PWD/munge.key" --socket="$PWD/munge.socket" \
        --pid-file="$PWD/munge.pid" --seed-file="$PWD/munge.seed" >munge.log 2>&1 &
    wait_for munged munge --no-input --socket="$PWD/munge.socket"

    # The plugin drops SLURM_CONF inside a job, so the config must be in its usual place. Only
    # this script's processes see the mount.
    unset SLURM_CONF
    mount --bind etc /etc/slurm
    cat >etc/slurm.conf <<EOF
ClusterName=whybox
SlurmctldHost=localhost(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket=$PWD/munge.socket
StateSaveLocation=$PWD/state
SlurmdSpoolDir=$PWD/spool
SlurmctldPidFile=$PWD/slurmctld.pid
SlurmdPidFile=$PWD/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SlurmdParameters=config_overrides
MinJobAge=3600
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2 RealMemory=8000
PartitionName=main Nodes=localhost Default=YES State=UP
EOF
    slurmctld -D >slurmctld.log 2>&1 &
    slurmd -D -N localhost >slurmd.log 2>&1 &
    wait_for SLURM node_is_idle
}

run_workflow() {
    snakemake "${targets[@]}" --snakefile "$root/Snakefile" --quiet all \
        --configfile "$root/config/quick.yaml" "$root/scripts/slurm_check.yaml" "$@"
}

compare_tables() {
    python - "${targets[@]}" <<'EOF'
import sys

import pandas as pd

from whybox.bench.report.comparing import differences

for name in sys.argv[1:]:
    cluster, local = (
        pd.read_csv(f"{place}/results/quick/tables/{name}.csv", dtype=str, keep_default_na=False)
        for place in ("cluster", "local")
    )
    if found := ["the table is empty"] if local.empty else differences(cluster, local):
        sys.exit("\n".join(f"{name}: {line}" for line in found))
    print(f"{name}: {len(cluster)} rows, the same as in a local run")
EOF
}

if [[ ${1:-} == --inside ]]; then
    cd "$2"
    start_cluster
    # This cluster keeps no accounts, so the plugin asks squeue how jobs are doing.
    if ! run_workflow --directory cluster --profile "$root/workflow/profiles/slurm" --retries 0 \
        --slurm-status-command squeue --slurm-init-seconds-before-status-checks 5; then
        find . -name '*.log' -exec tail -n 20 {} + >&2
        fail "the workflow failed on the cluster"
    fi
    squeue --states=all --format="%.4i %.10T %.5C %.11m %.11l %k"
    [[ $(squeue --states=all --noheader --format=%T | sort -u) == COMPLETED ]] ||
        fail "SLURM did not complete every job"
    run_workflow --directory local --cores 1
    compare_tables
    exit
fi

[[ $EUID == 0 ]] || fail "slurmd and the namespaces need root"
for program in snakemake slurmctld slurmd sbatch munged unshare ip; do
    command -v "$program" >/dev/null || fail "$program is not on the PATH"
done
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
chmod 755 "$work" # munged refuses a socket that others cannot reach
unshare --net --uts --pid --mount-proc --kill-child "$0" --inside "$work"
