#!/usr/bin/env bash
# Trains a model of benchmarks/miniwob.sh further, on ten of the sandbox's templates, by SFT and then
# DPO, and scores it in the evaluation worlds. With no argument it does everything. Each part resumes.
set -euo pipefail

awg() { "${PYTHON:-python}" -m awg_agents.cli "$@"; }
out=runs/sandbox
parts="data train steps dpo random held-out"

# Short ones, of each kind but the impossible. The model reads no Chinese.
taught=admin-open-customer,admin-order-note,admin-sku,forum-open-topic,forum-subscribe
taught+=,forum-topic-author,forum-vote,shop-add-to-basket,shop-open-product,shop-price
english=(--env-arg language=en)

data() {
    awg data demos sandbox --tasks $taught --episodes 15 "${english[@]}" --out $out/data/demos.jsonl
    awg data split $out/data/demos.jsonl --ood 0 --ind 0.2 --out $out/data
    awg data export $out/data --out $out/data/steps
}

# Step success, on the demonstrations that were held out.
steps() {
    for stage in sft dpo; do
        awg eval autowebbench --data $out/data/steps --policy "hf:$out/$stage/model" \
            --max-new-tokens 32 --out "$out/eval/steps-$stage"
    done
}

# score NAME POLICY TEMPLATES SEEDS. The solvers need up to 7 steps on the taught templates.
score() {
    local model=(--max-new-tokens 32 --constrain --num-envs 8)
    [ "$2" = random ] && model=(--num-envs 2)
    awg eval sandbox --out "$out/eval/$1" --policy "$2" --tasks "$3" --episodes "$4" \
        "${english[@]}" --seed 100 --max-steps 10 "${model[@]}"
    awg export "$out/eval/$1" "benchmarks/results/sandbox/$1"
}

for part in ${@:-$parts}; do
    case $part in
    data | steps) $part ;;
    train) awg train all configs/smollm2-sandbox.yaml ;;
    dpo) score dpo "hf:$out/dpo/model" $taught 5 ;;
    random) score random random $taught 2 ;;
    held-out) score held-out "hf:$out/dpo/model" test 1 ;;
    *) echo "Unknown part $part. Choose from: $parts" >&2 && exit 2 ;;
    esac
done
