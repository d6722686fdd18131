#!/usr/bin/env bash
# The whole loop on MiniWoB++: SFT on demonstrations of six tasks, then GRPO on four that have none.
# Run it from the repository's root. Every step resumes, so an interrupted demo carries on.
# With no argument it does everything. The parts are: data, sft, rl, evaluate and report.
set -euo pipefail

python=${PYTHON:-python}
awg() { printf '\n$ awg %s\n' "$*"; "$python" -m awg_agents.cli "$@"; }

taught=choose-list,click-button,click-link,click-option,enter-text,login-user
rewarded=click-button-sequence,click-collapsible,click-dialog-2,enter-password
out=runs/demo

data() {
    awg data pages "miniwob:$taught" --seeds 8 --out "$out/data/pages.jsonl"
    awg data operations "$out/data/pages.jsonl" --count 80 \
        --frequencies click=4,type_string=2,select=1 --out "$out/data/operations.jsonl"
    awg data demos miniwob --tasks "$taught" --episodes 80 --out "$out/data/demos.jsonl"
}

# Evaluation plays seeds from 0, and training plays seeds of a million and up.
score() {
    awg eval miniwob --policy "hf:$2" --out "$out/scores/$1" --tasks "$taught,$rewarded" \
        --episodes 6 --max-steps 4 --max-new-tokens 24 --constrain --num-envs 16 --prompt compact
}

for part in ${@:-data sft rl evaluate report}; do
    case $part in
    data) data ;;
    sft | rl) awg train "$part" configs/demo.yaml ;;
    evaluate)
        score untuned HuggingFaceTB/SmolLM2-135M-Instruct
        score sft "$out/sft/model"
        score rl "$out/rl/model"
        ;;
    report) "$python" -m benchmarks.demo "$out" ;;
    *) echo "Unknown part $part. Choose from: data sft rl evaluate report" >&2 && exit 2 ;;
    esac
done
