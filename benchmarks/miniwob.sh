#!/usr/bin/env bash
# The paper's whole recipe for SmolLM2-135M on its 56 MiniWoB++ tasks, scored on seeds that it never saw.
# With no argument it does everything. Each part resumes.
set -euo pipefail

python=${PYTHON:-python}
awg() { "$python" -m awg_agents.cli "$@"; }
out=runs/miniwob
results=benchmarks/results/miniwob
parts="data sft dpo rft after-sft after-dpo final random report"

# These are hard and have short episodes, so training would run out of them.
hard=choose-date-medium,click-checkboxes-soft,click-collapsible-2,click-shape,count-shape,email-inbox-forward-nl-turk
hard+=,email-inbox-nl-turk,grid-coordinate,identify-shape,tic-tac-toe,use-autocomplete

data() {
    local demos=(data demos miniwob --scope page --mistakes 0.05 --out $out/data/demos.jsonl)
    awg "${demos[@]}" --episodes 36
    awg "${demos[@]}" --episodes 130 --tasks $hard
    awg data pages miniwob --seeds 2 --screens 1 --out $out/data/pages.jsonl
    awg data operations $out/data/pages.jsonl --count 200 \
        --frequencies click=6,type_string=2,select=1 --out $out/data/operations.jsonl
}

# score NAME STAGE SEEDS. The scripted solvers need up to 19 steps, for book-flight.
score() {
    local policy=("hf:$out/$2/model" --max-new-tokens 32 --constrain --concurrency 32 --num-envs 32)
    [ "$2" = random ] && policy=(random --num-envs 4)
    awg eval miniwob --out "$out/eval/$1" --policy "${policy[@]}" --seed 300 --episodes "$3" \
        --max-steps 20 --scope page --retry-unscored
    awg export "$out/eval/$1" "$results/$1"
}

for part in ${@:-$parts}; do
    case $part in
    data) data ;;
    sft | dpo | rft)
        awg train "$part" configs/smollm2-miniwob.yaml
        mkdir -p $results && cp "$out/$part/stats.json" "$results/$part-training.json"
        ;;
    after-sft | after-dpo) score "$part" "${part#after-}" 5 ;;
    final) score final rft 20 ;;
    random) score random random 5 ;;
    report) "$python" -m benchmarks.miniwob_results ;;
    *) echo "Unknown part $part. Choose from: $parts" >&2 && exit 2 ;;
    esac
done
