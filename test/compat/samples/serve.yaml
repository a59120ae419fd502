format: 1
workload: decoder.json
hardware: gpu.yaml
serve:
  engine: engine.yaml
  seeds: 2
  target: {ttft: 500 ms, tpot: 50 ms, share: 0.9}
  price_per_device_hour: 2
  load: {requests: 3, concurrency: 3, input_tokens: {min: 8, max: 16}, output_tokens: 4}
