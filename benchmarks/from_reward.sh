#!/usr/bin/env bash
# From the demo's SFT model, learns sixteen unseen MiniWoB++ tasks with no demonstration or solver,
# and scores each method on 20 seeds a task that training never played.
# With no argument it does everything. Each part resumes: sft, start, rft, rl or chart.
set -euo pipefail

python=${PYTHON:-python}
awg() { "$python" -m awg_agents.cli "$@"; }
config=configs/from-reward.yaml
out=runs/from-reward
tasks=$("$python" -c "import yaml; print(*yaml.safe_load(open('$config'))['rl']['env_args']['task'], sep=',')")

score() {
    awg eval miniwob --policy "hf:$2" --out "$out/eval/$1" --tasks "$tasks" --seed 100 \
        --episodes 20 --max-steps 5 --max-new-tokens 24 --constrain --num-envs 16
    awg export "$out/eval/$1" "benchmarks/results/from-reward/$1"
}

# learn STAGE STAGE_TO_SKIP
learn() {
    awg train "$1" $config --set "$2=false" --set "out=$out/$1"
    score "$1" "$out/$1/$1/model"
    cp "$out/$1/$1/stats.json" "benchmarks/results/from-reward/$1-training.json"
}

for part in ${@:-sft start rft rl chart}; do
    case $part in
    sft) examples/demo.sh data sft ;;
    start) score start runs/demo/sft/model ;;
    rft) learn rft rl ;;
    rl) learn rl rft ;;
    chart) "$python" -m benchmarks.from_reward ;;
    *) echo "Unknown part $part. Choose from: sft start rft rl chart" >&2 && exit 2 ;;
    esac
done
