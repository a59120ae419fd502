format: 1
description: A small decoder on four devices
workload: {model: decoder.json, dim: {seq: 32}, precision: bf16}
hardware: {arch: cluster.yaml, devices: 4}
train:
  framework: framework.yaml
  tp: 2
  micro_batch: 2
  global_batch: 8
  recompute: selective
  tokens: 1e6
  price_per_device_hour: 2
variants:
  half: {hardware.devices: 2}
