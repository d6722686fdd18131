# Goes on from the MiniWoB++ model's third phase, on ten of the sandbox's training templates.
# benchmarks/sandbox.sh collects the data, runs this and evaluates it.
model: runs/miniwob/sft/phase-3/model
out: runs/sandbox
prompt: {form: compact, show_url: false, max_tokens: 1000}
intents: false
lora: {rank: 16}
hardware: {save_steps: 25}

sft:
  data: runs/sandbox/data/train.jsonl
  phases:
    - {stages: complex, tokens: 120000, share: equal, schedule: constant}
    - {stages: complex, tokens: 120000, share: failing}
  probe_episodes: 2
  learning_rate: 5.0e-4
  batch_size: 2
  micro_batch_size: 2
  adam_beta2: 0.95

dpo:
  candidates: 80
  steps: 30
  max_new_tokens: 32
  learning_rate: 5.0e-5
  batch_size: 2
