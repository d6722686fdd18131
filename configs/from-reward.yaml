# Sixteen tasks that the demo's SFT model has never seen, learnt from reward alone, by rejection
# sampling or by GRPO on one budget. benchmarks/from_reward.sh runs each without the other.
model: runs/demo/sft/model
out: runs/from-reward
prompt: {form: compact, show_url: false, max_tokens: 512}
intents: false
lora: {rank: 16}
hardware: {save_steps: 5}

rft:
  env_args: &environment
    task:
      - click-button-sequence
      - click-checkboxes
      - click-checkboxes-transfer
      - click-collapsible
      - click-color
      - click-dialog
      - click-dialog-2
      - click-tab
      - click-test-2
      - click-widget
      - enter-password
      - focus-text
      - focus-text-2
      - identify-shape
      - navigate-tree
      - unicode-test
    max_steps: 5
  tokens: &budget 80000
  rounds: 100
  tries: 12
  repeats: 3
  share: failing
  max_steps_per_task: 16
  # SFT leaves the model so sure of its element that at 1 most tries play one and the same episode.
  id_temperature: 3
  constrain: true
  max_new_tokens: 24
  num_envs: 48
  concurrency: 48
  learning_rate: 2.0e-4
  batch_size: 4
  micro_batch_size: 4

rl:
  env_args: *environment
  tokens: *budget
  groups: 8
  group_size: 6
  id_temperature: 8
  loss: topr
  constrain: true
  max_new_tokens: 24
  num_envs: 48
  concurrency: 48
  learning_rate: 2.0e-4
  schedule: linear
  batch_size: 1
  micro_batch_size: 60
  eval_episodes: 0
