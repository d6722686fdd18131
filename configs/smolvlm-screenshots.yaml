# SmolVLM-256M on five clicking tasks of MiniWoB++, from screenshots alone, on one core.
# benchmarks/screenshots.sh collects the data, runs this and evaluates it.
model: HuggingFaceTB/SmolVLM-256M-Instruct
out: runs/screenshots
# The goal and the screenshot, and nothing else.
prompt: {action_set: pixels, template: "{{ task }}"}
# One tile of 256 pixels is 16 tokens. By default a screenshot is up to 17 tiles of 512.
processor:
  do_image_splitting: false
  do_resize: false
  max_image_size: {longest_edge: 256}
  image_seq_len: 16
intents: false
lora: {rank: 16}
hardware: {save_steps: 40}

sft:
  data: runs/screenshots/demos.jsonl
  phases:
    - {stages: complex}
    # The model begins to use the image only late in the first phase.
    - {stages: complex, tokens: 125000}
  epochs: 3
  learning_rate: 8.0e-4
  batch_size: 8
  micro_batch_size: 8
  adam_beta2: 0.95

# One small round of each, which shows that they run. The score is the sft model's.
rft:
  env_args: {task: [click-test-2, click-dialog, identify-shape], max_steps: 1}
  tries: 8
  repeats: 2
  max_new_tokens: 16
  num_envs: 8
  learning_rate: 5.0e-5
  batch_size: 8
  micro_batch_size: 8

rl:
  env_args: {task: [click-test-2, click-dialog, identify-shape], max_steps: 1}
  tokens: 1
  groups: 4
  rehearsal: 0
  eval_episodes: 0
  max_new_tokens: 16
  num_envs: 8
  learning_rate: 5.0e-5
  micro_batch_size: 8
