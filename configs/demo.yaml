# SFT and then GRPO, in a few minutes on a CPU. examples/demo.sh collects the data and runs this.
model: HuggingFaceTB/SmolLM2-135M-Instruct
out: runs/demo
prompt: {form: compact, show_url: false, max_tokens: 512}
intents: false
lora: {rank: 16}
hardware: {save_steps: 10}

sft:
  data: [runs/demo/data/operations.jsonl, runs/demo/data/demos.jsonl]
  phases:
    - {stages: operation, tokens: 6000, schedule: constant}
    - {stages: complex, tokens: 30000, share: equal}
  learning_rate: 1.0e-3
  batch_size: 4
  micro_batch_size: 4
  warmup: 0.1
  adam_beta2: 0.95

# No demonstration shows these tasks.
rl:
  env_args:
    task: [click-button-sequence, click-collapsible, click-dialog-2, enter-password]
    max_steps: 4
  tokens: 20000
  groups: 4
  group_size: 6
  id_temperature: 8
  constrain: true
  max_new_tokens: 24
  num_envs: 24
  concurrency: 24
  learning_rate: 3.0e-4
  schedule: linear
  adam_beta2: 0.95
  batch_size: 1
  micro_batch_size: 40
  eval_episodes: 0
