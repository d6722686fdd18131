#!/usr/bin/env bash
# Trains SmolLM2-135M on the paper's 56 MiniWoB++ tasks, and scores it on seeds that it never saw.
# With no argument it does everything. Each part resumes.
set -euo pipefail

python=${PYTHON:-python}
awg() { "$python" -m awg_agents.cli "$@"; }
out=runs/miniwob
parts="data train phases final random test-mode unseen unseen-random report"

final=hf:$out/sft/model
with_variants=click-checkboxes-transfer,email-inbox-forward-nl,email-inbox-forward-nl-turk,email-inbox-nl-turk

unseen_tasks() {
    "$python" -c "from awg_env.tasks.miniwob import *
print(*(task for task in all_tasks() if task not in PAPER_TASKS), sep=',')"
}

data() {
    awg data demos miniwob --episodes 120 --mistakes 0.05 --out $out/data/demos.jsonl
    awg data pages miniwob --seeds 4 --screens 1 --out $out/data/pages.jsonl
    awg data operations $out/data/pages.jsonl --count 400 \
        --frequencies click=6,type_string=2,select=1 --out $out/data/operations.jsonl
}

# score NAME POLICY SEEDS [OPTION...]. The scripted solvers need up to 19 steps, for book-flight.
# Seeds from 200 are kept for the final model and its baseline.
score() {
    local model=(--max-new-tokens 32 --constrain --concurrency 32 --num-envs 32)
    [ "$2" = random ] && model=(--num-envs 4)
    awg eval miniwob --out "$out/eval/$1" --policy "$2" --seed 200 --episodes "$3" --max-steps 20 \
        --retry-unscored "${model[@]}" "${@:4}"
    awg export "$out/eval/$1" "benchmarks/results/miniwob/$1"
}

phases() {
    score phase-1 "hf:$out/sft/phase-1/model" 1 --seed 100
    score phase-2 "hf:$out/sft/phase-2/model" 3 --seed 100
    score phase-3 "hf:$out/sft/phase-3/model" 5 --seed 100
}

for part in ${@:-$parts}; do
    case $part in
    data | phases) $part ;;
    train) awg train all configs/smollm2-miniwob.yaml ;;
    final) score final "$final" 20 ;;
    random) score random random 5 ;;
    test-mode) score test-mode "$final" 10 --tasks $with_variants --env-arg data_mode=test ;;
    unseen) score unseen "$final" 2 --tasks "$(unseen_tasks)" --max-steps 10 ;;
    unseen-random) score unseen-random random 2 --tasks "$(unseen_tasks)" --max-steps 10 ;;
    report) "$python" -m benchmarks.miniwob_results ;;
    *) echo "Unknown part $part. Choose from: $parts" >&2 && exit 2 ;;
    esac
done
