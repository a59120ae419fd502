# The scenario's `target` is a requirement, and `devices` is the most to rent.
format: 1
description: The cheapest way to serve Llama-3-70B to 6 requests a second
scenario:
  workload: {model: llama-3-70b, precision: bf16}
  hardware: {arch: cluster/h100_sxm, devices: 16}
  serve:
    target: {ttft: 500 ms, tpot: 30 ms, share: 0.95}
    price_per_device_hour: 2.5
    load:
      requests: 500
      rate: 6
      input_tokens: {min: 256, max: 2048}
      output_tokens: {min: 64, max: 512}
vary:
  serve.tp: all
  serve.replicas: all
  serve.weights: [bf16, fp8]
  serve.scheduler: [vllm, sarathi]
minimize: [price_per_million_tokens]
