format: 1
frameworks:
  - name: "frozen-framework"
    description: "Shards the optimizer, and overlaps nothing"
    kernels: "compiled"
    sharding: zero1
    sequence_parallel: false
    overlaps: []
    wide_gradients: [bf16]
    fused_accumulation: true
    bucket_mib: 64
    loss_bytes: 4
    selective_share: 0
    fit: [matrix_scale]
    rows: 10
    spread: 0.1
    constants: {matrix_scale: 1.1}
