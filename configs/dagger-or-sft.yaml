# Two ways to go on from the MiniWoB++ model's third phase, on four hard tasks. benchmarks/miniwob.sh
# runs each without the other, and gives SFT as many tokens as DAgger spent.
model: runs/miniwob/sft/phase-3/model
out: runs/miniwob/hard
prompt: {form: compact, show_url: false, max_tokens: 700}
intents: false
lora: {rank: 16}
hardware: {save_steps: 25}

sft:
  data: runs/miniwob/data/hard.jsonl
  <<: &optimiser
    learning_rate: 3.0e-4
    batch_size: 8
    micro_batch_size: 8
    adam_beta2: 0.95

dagger:
  env_args: {task: [click-shades, email-inbox, social-media, use-spinner], max_steps: 12}
  tries: 4
  rounds: 2
  max_steps_per_task: 24
  agreed: 1
  temperature: 0.5
  constrain: true
  max_new_tokens: 32
  num_envs: 24
  concurrency: 24
  <<: *optimiser
