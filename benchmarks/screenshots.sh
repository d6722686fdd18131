#!/usr/bin/env bash
# Teaches SmolVLM-256M five clicking tasks of MiniWoB++ from screenshots, and scores it, the untuned
# model and random clicks on seeds that training never played. An episode is a single click.
# With no argument it does everything. Each part resumes: data, sft, score, untuned, random, rft, rl.
set -euo pipefail

python=${PYTHON:-python}
awg() { "$python" -m awg_agents.cli "$@"; }
config=configs/smolvlm-screenshots.yaml
out=runs/screenshots
results=benchmarks/results/screenshots
env=(miniwob --action-set pixels --env-arg viewport=160x210 --max-steps 1)
tasks=click-test,click-test-2,click-dialog,click-tab,identify-shape

demos() { awg data demos "${env[@]}" --task "$1" --episodes "$2" --out $out/demos.jsonl; }

# score NAME POLICY [FLAGS]
score() {
    awg eval "${env[@]}" --tasks $tasks --episodes 25 --num-envs 8 --out "$out/eval/$1" --policy "${@:2}"
    awg export "$out/eval/$1" "$results/$1"
}

learn() {
    awg train "$1" $config
    mkdir -p $results && cp "$out/$1/stats.json" "$results/$1-training.json"
}

# The starting weights, with the images that the config asks for.
untuned() {
    "$python" - <<END
import torch
from awg_agents.models.checkpoint import Checkpoint
from awg_agents.train import load_config

config = load_config("$config")
start = Checkpoint.find(config.model)
start.load_model(torch.float32, vision=True).save_pretrained("$out/untuned")
start.load_processor(config.processor).save_pretrained("$out/untuned")
END
    score untuned hf:$out/untuned --constrain --max-new-tokens 16
}

for part in ${@:-data sft score untuned random rft rl}; do
    case $part in
    data)
        demos click-test 240
        demos click-test-2 420
        demos click-dialog 360
        demos click-tab 60
        demos identify-shape 200
        ;;
    sft | rft | rl) learn "$part" ;;
    score) score sft hf:$out/sft/model --max-new-tokens 16 ;;
    untuned) untuned ;;
    random) score random random ;;
    *) echo "Unknown part $part. Choose from: data sft score untuned random rft rl" >&2 && exit 2 ;;
    esac
done
