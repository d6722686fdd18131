# SmolLM2-135M on the paper's 56 MiniWoB++ tasks, on a CPU. benchmarks/miniwob.sh collects the data,
# runs this and evaluates each stage.
model: HuggingFaceTB/SmolLM2-135M-Instruct
out: runs/miniwob
prompt: {form: compact, show_url: false, scope: page, max_tokens: 900}
intents: false
lora: {rank: 16}
hardware: {save_steps: 25}

sft:
  data: [runs/miniwob/data/operations.jsonl, runs/miniwob/data/demos.jsonl]
  phases:
    - {stages: operation, tokens: 8000, schedule: constant}
    # Equal tokens give many episodes of the short tasks, and keep the long ones from taking all.
    - {stages: complex, tokens: 130000, share: equal, schedule: constant}
    # Each of these first finds the tasks that the model still fails, and spends its tokens there.
    - {stages: complex, tokens: 230000, share: failing, schedule: constant}
    - {stages: complex, tokens: 270000, share: failing, learning_rate: 7.0e-4}
  probe_episodes: 3
  learning_rate: 8.0e-4
  batch_size: 8
  micro_batch_size: 8
  adam_beta2: 0.95

dpo:
  candidates: 448
  steps: 84
  max_new_tokens: 24
  learning_rate: 6.0e-5
  batch_size: 4
  micro_batch_size: 4

rft:
  env_args: {task: paper, max_steps: 12}
  rounds: 2
  tries: 6
  repeats: 3
  share: failing
  max_steps_per_task: 20
  id_temperature: 1.5
  temperature: 0.7
  constrain: true
  max_new_tokens: 32
  num_envs: 32
  concurrency: 32
  learning_rate: 8.0e-5
  batch_size: 8
  micro_batch_size: 8
