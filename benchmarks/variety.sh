#!/usr/bin/env bash
# Does variety teach? SFT on equal tokens from 10, 50 and all mined training templates, then GRPO.
# No model sees Trac. With no argument it does everything. Each part resumes.
set -euo pipefail

python=${PYTHON:-python}
awg() { "$python" -m awg_agents.cli "$@"; }
out=runs/variety
parts="data 10 50 all rl sandbox"
for policy in solver random untuned 10 50 all rl; do parts+=" $policy-near $policy-home"; done
parts+=" report"

seen=admin,cms,forum,helpdesk,kanboard,redmine,roundup,shop

# score NAME POLICY SUITE [OPTION...]
score() {
    local local_model=(--max-new-tokens 40 --constrain --num-envs 6) policy
    case $2 in
    solver | random) policy=("$2" --num-envs 1) ;;
    untuned) policy=(hf:HuggingFaceTB/SmolLM2-135M-Instruct --prompt $out/10/sft/model "${local_model[@]}") ;;
    rl) policy=("hf:$out/all/rl/model" "${local_model[@]}") ;;
    *) policy=("hf:$out/$2/sft/model" "${local_model[@]}") ;;
    esac
    awg eval "${@:3}" --policy "${policy[@]}" --out "$out/eval/$1" --seed 100 --episodes 1 --max-steps 20 \
        --scope page --max-html-chars 30000 --env-arg memory=false --retry-unscored
    awg export "$out/eval/$1" "benchmarks/results/variety/$1"
}

# on_both POLICY START
on_both() {
    local suffix=-$1-$2
    [ "$suffix" = -rl-near ] && suffix=
    score "held-out$suffix" "$1" app --app $seen --tasks test --start "$2"
    score "unseen-app$suffix" "$1" app --app trac --start "$2"
}

for part in ${@:-$parts}; do
    case $part in
    data) examples/demo.sh data sft && "$python" -m benchmarks.variety data ;;
    10 | 50 | all) awg train sft configs/variety.yaml --set "out=$out/$part" --set "sft.data=$out/data/$part.jsonl" ;;
    rl)
        awg train rl configs/variety.yaml --set "rl.env_args.task=[$(<$out/data/all.txt)]"
        cp $out/all/rl/stats.json benchmarks/results/variety/rl-training.json
        ;;
    sandbox) score sandbox rl sandbox --tasks test --env-arg language=en ;;
    *-near | *-home) on_both "${part%-*}" "${part#*-}" ;;
    report) "$python" -m benchmarks.variety report ;;
    *) echo "Unknown part $part. Choose from: $parts" >&2 && exit 2 ;;
    esac
done
