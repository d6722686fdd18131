# GRPO for a 4B model on one machine with eight 80 GB GPUs. See docs/serving.md.
# It has never been run on a GPU, so its sizes and its rate are starting points.
#
#   python -m verl.trainer.main_ppo --config-dir examples --config-name verl
defaults:
  - ppo_trainer
  - _self_

data:
  awg:
    server: http://127.0.0.1:8000
    task: null
    seeds: 64
    validation_seeds: 2
    sessions: 8 # In each of 8 workers, which makes the server's default of 64.
    prompt: null
  custom_cls: {path: "pkg://awg_agents.verl", name: WebProblems}
  train_files: train
  val_files: validation
  train_batch_size: 32
  max_prompt_length: 6144 # Of one step. A longer page is pruned to fit.
  max_response_length: 256
  dataloader_num_workers: 0

algorithm:
  adv_estimator: grpo
  # Under progress rewards, a tiny spread would become a full-sized advantage.
  norm_adv_by_std_in_grpo: false
  use_kl_in_reward: false

actor_rollout_ref:
  model:
    path: Qwen/Qwen3-4B-Instruct-2507
    use_remove_padding: true
    enable_gradient_checkpointing: true
  actor:
    optim: {lr: 1.0e-6}
    ppo_mini_batch_size: 32
    use_dynamic_bsz: true
    ppo_max_token_len_per_gpu: 24576
    use_kl_loss: false
  rollout:
    name: vllm
    n: 8
    temperature: 1.0
    top_p: 1.0
    top_k: -1
    tensor_model_parallel_size: 1
    gpu_memory_utilization: 0.6
    max_model_len: 6400
    agent: {num_workers: 8}

trainer:
  use_v1: true
  nnodes: 1
  n_gpus_per_node: 8
  logger: [console, tensorboard] # verl's default also uploads to Weights & Biases.
  project_name: awg-gym
  experiment_name: sandbox-4b
  total_epochs: 1
  test_freq: 20
  save_freq: 20
