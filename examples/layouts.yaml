# With no `vary`, a sweep of training tries every layout.
format: 1
description: Every layout of GPT-3 175B on 1,024 H100
scenario:
  workload: {model: gpt3-175b, dim: {seq: 2048}, precision: bf16}
  hardware: {arch: cluster/h100_sxm, devices: 1024}
  train:
    global_batch: 1536
    tokens: 300e9
    price_per_device_hour: 2.5
minimize: [step_s]
