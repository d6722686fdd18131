# SmolLM2-135M on the paper's 56 MiniWoB++ tasks, on a CPU. benchmarks/miniwob.sh collects the data,
# runs this and evaluates it.
model: HuggingFaceTB/SmolLM2-135M-Instruct
out: runs/miniwob
prompt: {form: compact, show_url: false, max_tokens: 700}
intents: false
lora: {rank: 16}
hardware: {save_steps: 25}

sft:
  data: [runs/miniwob/data/operations.jsonl, runs/miniwob/data/demos.jsonl]
  phases:
    - {stages: operation, tokens: 10000, schedule: constant}
    # Equal tokens give many episodes of the short tasks, and keep the long ones from taking all.
    - {stages: complex, tokens: 150000, share: equal, schedule: constant}
    # Each of these first finds the tasks that the model still fails, and spends its tokens there.
    - {stages: complex, tokens: 300000, share: failing, schedule: constant}
    - {stages: complex, tokens: 240000, share: failing, learning_rate: 6.0e-4, schedule: constant}
    - {stages: complex, tokens: 200000, share: failing, learning_rate: 6.0e-4, schedule: constant}
    - {stages: complex, tokens: 300000, share: failing, learning_rate: 6.0e-4}
  probe_episodes: 3
  learning_rate: 8.0e-4
  batch_size: 8
  micro_batch_size: 8
  adam_beta2: 0.95
