#!/usr/bin/env bash
# Runs Netlib's testers, as Debian's libblas-test has them, over our libblas.so.3 on the device.
# They exit with 0 whatever they find, so the verdicts are read from what they print.
set -euo pipefail

if (($# < 2)); then
  echo "Usage: $0 BUILD_FOLDER FOLDER_OF_TESTERS [TESTER...]" >&2
  echo "Runs all 24 unless some are named, JOBS at a time (by default, one for each core)." >&2
  exit 2
fi
lib=$(realpath -e "$1/lib/ferryblas")
folder=$(realpath -e "$2")
shift 2
testers=("$@")
((${#testers[@]} > 0)) || testers=(x{z,c,d,s}cblat{3,2,1} xblat{3,2,1}{z,c,d,s})
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

input_of() {
  case $1 in
    *blat1*) echo /dev/null ;;
    xblat*) echo "$folder/${1:6:1}blat${1:5:1}.in" ;;
    *) echo "$folder/${1:1:1}in${1:7:1}" ;;
  esac
}

# Leaves all that the tester wrote in its folder, as `report` and `log`.
run() (
  mkdir "$work/$1"
  cd "$work/$1"
  LD_LIBRARY_PATH=$lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} FERRYBLAS_MODE=device \
    FERRYBLAS_HOST_BLAS=none FERRYBLAS_ON_ERROR=throw FERRYBLAS_LOG=summary \
    "$folder/$1" <"$(input_of "$1")" >report 2>log || echo "FAILED with status $?" >>report
  find . -name '*.out' -exec cat {} + >>report
)

# Prints what is wrong with a tester's run, if anything.
faults_of() {
  local report=$work/$1/report routines routine layouts=2
  grep -E 'FAIL|FATAL|SUSPECT|\*\*\*\*\*' "$report" || true
  if [[ $1 == *blat1* ]]; then
    mapfile -t routines < <(awk '/Test of subprogram/ { print $NF }' "$report")
    (($(grep -c -- '- PASS -' "$report") == ${#routines[@]})) || echo "Not all routines passed"
  else
    mapfile -t routines < <(awk '/PUT F FOR NO TEST/ { print $1 }' "$(input_of "$1")")
    [[ $1 == *cblat* ]] || layouts=1
    for routine in "${routines[@]}"; do
      (($(grep -c "^ *$routine  *PASSED THE.* COMPUTATIONAL" "$report") == layouts)) ||
        echo "$routine did not pass"
    done
    # Counted together, because the CBLAS testers print those of gerc under the name of geru.
    (($(grep -c 'PASSED THE TESTS OF ERROR-EXITS' "$report") == ${#routines[@]})) ||
      echo "Not all error exits passed"
  fi
  ((${#routines[@]} >= 6)) || echo "Only ${#routines[@]} routines were tested"

  # Only our library writes this summary.
  for routine in "${routines[@],,}"; do
    routine=${routine#cblas_}
    [[ $routine == *rotg || $routine == *rotmg ]] ||
      grep -Eq "^ *$routine +device " "$work/$1/log" || echo "$routine did not reach the device"
  done
  grep -E '^ *[a-z0-9]+ +host ' "$work/$1/log" || true
  grep -Eq ' [1-9][0-9]* kernel launches' "$work/$1/log" || echo "No kernel was launched"
}

for tester in "${testers[@]}"; do
  while (($(jobs -rp | wc -l) >= ${JOBS:-$(nproc)})); do wait -n; done
  run "$tester" &
done
wait

passed=0
for tester in "${testers[@]}"; do
  faults=$(faults_of "$tester")
  if [[ -z $faults ]]; then
    printf '%-9s passed  %s\n' "$tester" "$(grep -o 'device: .* launches' "$work/$tester/log")"
    ((++passed))
  else
    printf '%-9s FAILED\n%s\n' "$tester" "$faults"
    tail -n 30 "$work/$tester/report" "$work/$tester/log"
  fi
done
echo "$passed of ${#testers[@]} testers passed in $SECONDS s"
((passed == ${#testers[@]}))
