#!/usr/bin/env bash
# Runs a command while a one-node Slurm listens on loopback: sudo tests/with_slurm.sh COMMAND...
# Needs Debian's slurmctld, slurmd, slurm-client and munge.
set -euo pipefail

# Jobs lose SLURM_CONF, so the file has to lie where Slurm looks by default.
conf=/etc/slurm/slurm.conf
mark="# Written by termkernel's tests/with_slurm.sh, which also removes it."
# A run that was killed could not remove its own file.
if [ -f "$conf" ] && [ "$(head -n 1 "$conf")" = "$mark" ] && ! timeout 5 scontrol ping >/dev/null; then
  rm "$conf"
fi
if [ -e "$conf" ] || [ -L "$conf" ] || [ -n "${SLURM_CONF:-}" ]; then
  echo "This machine has a Slurm configuration already, which stays as it is." >&2
  exit 1
fi

state=$(mktemp -d)
chmod 755 "$state"
daemons=()
wrote_conf=
stop() {
  if [ -n "$wrote_conf" ]; then
    timeout 10 scancel --user="$(id -un)" 2>/dev/null || true
    for _ in $(seq 15); do
      [ -n "$(timeout 2 squeue --noheader 2>/dev/null)" ] || break
      sleep 1
    done
    rm -f "$conf"
  fi
  kill "${daemons[@]}" 2>/dev/null || true
  wait
  rm -rf "$state"
}
trap stop EXIT
trap 'exit 130' INT TERM

host=$(hostname -s)
mkdir -p "$state/controller" "$state/node" "$(dirname "$conf")"
set -o noclobber
cat >"$conf" <<CONF
$mark
ClusterName=termkernel
SlurmctldHost=$host(127.0.0.1)
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket=$state/munge.socket
StateSaveLocation=$state/controller
SlurmdSpoolDir=$state/node
SlurmctldPidFile=$state/slurmctld.pid
SlurmdPidFile=$state/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
MinJobAge=600
NodeName=$host NodeAddr=127.0.0.1 CPUs=4 RealMemory=8000
PartitionName=loopback Nodes=$host Default=YES State=UP
CONF
wrote_conf=yes

(umask 077 && head -c 128 /dev/urandom >"$state/munge.key")
munged --foreground --force --key-file="$state/munge.key" --socket="$state/munge.socket" \
  --pid-file="$state/munge.pid" --seed-file="$state/munge.seed" >"$state/munged.log" 2>&1 &
daemons+=($!)
for _ in $(seq 50); do [ -S "$state/munge.socket" ] || sleep 0.1; done
for daemon in slurmctld slurmd; do
  "$daemon" -D >"$state/$daemon.log" 2>&1 &
  daemons+=($!)
done

for _ in $(seq 30); do
  if [ "$(timeout 5 sinfo --noheader --format=%T 2>/dev/null)" = idle ]; then
    TERMKERNEL_TEST_SLURM=1 "$@"
    exit
  fi
  sleep 1
done
echo "Slurm did not come up:" >&2
tail -n 20 "$state"/*.log >&2
exit 1
