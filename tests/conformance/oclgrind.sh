#!/usr/bin/env bash
# Runs a command under Oclgrind. Fails if that reports anything, or if a kernel in one of the given
# sources never ran.
set -euo pipefail

if (($# < 3)); then
  echo "Usage: $0 KERNEL_SOURCE... -- COMMAND..." >&2
  exit 2
fi
sources=()
while [[ $1 != -- ]]; do
  sources+=("$1")
  shift
done
shift
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

# It calls itself a GPU, and one so slow in double precision that auto would take integers.
export FERRYBLAS_DOUBLE=${FERRYBLAS_DOUBLE:-native}

status=0
oclgrind --check-api --data-races --inst-counts --max-errors 10 --log "$work/reports" \
  "$@" >"$work/output" || status=$?
grep -Ev '^( +[0-9,]+ - |Instructions executed|$)' "$work/output" || true

if [[ -s $work/reports ]]; then
  cat "$work/reports"
  status=1
fi

mapfile -t kernels < <(cat "${sources[@]}" | tr '\n' ' ' |
  grep -Po '\b(__kernel|kernel|GROUP_KERNEL)\b[^;{/]*?\bvoid\s+\K\w+(?=\s*\()' | sort -u)
((${#kernels[@]} > 0)) || status=1
for kernel in "${kernels[@]}"; do
  launches=$(grep -c "^Instructions executed for kernel '$kernel'" "$work/output") || status=1
  echo "$kernel: $launches launches"
done
exit "$status"
