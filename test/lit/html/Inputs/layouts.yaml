format: 1
scenario:
  format: 1
  workload: {model: llama-2-7b, dim: {seq: 512}, precision: bf16}
  hardware: {arch: cluster/h100_sxm, devices: 8}
  train: {global_batch: 8}
vary:
  train.tp: [2, 4, 8]
maximize: [tokens_per_s]
