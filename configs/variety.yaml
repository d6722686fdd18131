# The demo's SFT model learns the mined training templates of eight applications, and then goes on
# from reward alone. benchmarks/variety.sh collects the data, and also runs SFT on fewer templates.
model: runs/demo/sft/model
out: runs/variety/all
prompt: {form: compact, show_url: false, scope: page, focus: 10, max_tokens: 512}
intents: false
lora: {rank: 16}
hardware: {save_steps: 20}

sft:
  data: runs/variety/data/all.jsonl
  phases:
    - {stages: complex, tokens: 200000, share: equal}
  learning_rate: 8.0e-4
  batch_size: 5
  micro_batch_size: 5
  warmup: 0.05
  adam_beta2: 0.95

rl:
  env: app
  env_args:
    app: [admin, cms, forum, helpdesk, kanboard, redmine, roundup, shop]
    start: near
    max_steps: 8
  tokens: 80000
  groups: 4
  group_size: 5
  id_temperature: 3
  constrain: true
  max_new_tokens: 40
  num_envs: 5
  rehearsal: 1
  learning_rate: 1.5e-4
  schedule: linear
  adam_beta2: 0.95
  batch_size: 1
  micro_batch_size: 40
  eval_episodes: 0
