#!/usr/bin/env bash
# Takes every timing that the manual gives, on one machine. speed.py names the peers to install.
#
#     bash benchmarks/timings.sh DATA_FOLDER language_tasks.py OLD_CHECKOUT RESULTS_FOLDER
#
# Each line below writes one file of results. Run again, it does only those that are missing.
set -euo pipefail
export DATA=$1 TASKS=$2 OLD=$3 OUT=$4 HERE=$(dirname "$0") OMP_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1
mkdir -p "$OUT"

measure() {
    local results=$OUT/$1.txt script=$2
    shift 2
    [ -e "$results" ] && return
    python "$HERE/$script" "$@" > "$results.part" 2> "$results.log" && mv "$results.part" "$results"
}

# These read the wall clock, or use both cores.
measure threads speed.py "$DATA" --only threads starting
measure live speech.py "$DATA" "$OUT" live counting
measure cluster scale.py cluster

export -f measure
xargs -P 2 -L 1 bash -c 'measure "$@"' measure <<END
tuned-peaks published.py "$DATA" encode
tuning tuning.py "$DATA"
untuned published.py "$DATA" gue molecules variants variants-svr
whole-jobs whole_jobs.py "$DATA" "$OLD/src"
matrices speed.py "$DATA" --only DNA protein SCOP DSTC2 unequal
train-and-predict speed.py "$DATA" --only train_and_predict scoring
sweep sweep.py
reading-lattices reading.py lattices "$DATA" "$OLD/src"
lattices lattices.py "$DATA" speed errors counter kernels --release "$OLD"
scale scale.py dna encode lattices stream --data "$DATA"
genomics genomics.py "$DATA"
transducers transducers.py
reading reading.py 10000
families families.py "$DATA"
piecewise piecewise.py "$DATA"
inference inference.py "$DATA" "$TASKS" "$OUT/inference.jsonl" tasks positive --seeds 0
mlregtest languages.py "$DATA" "$OUT/mlregtest.jsonl" rules scaling
END
