format: 1
engines:
  - name: "frozen-engine"
    aliases: []
    since: "0"
    description: "Each step takes 20 ms"
    kernels: "vllm"
    scheduler: sarathi
    max_sequences: 2
    max_batched_tokens: 256
    block_tokens: 16
    reserves_output: false
    memory_share: 0.9
    narrow_cache: true
    fit: [step_us]
    rows: 10
    spread: 0.1
    constants: {step_us: 20000}
