module attributes {perf.format = #perf.format<1>, perf.settings = {arch = "accelerator.yaml", fusion = "auto", "fusion-search" = "complete", mapspace = "perfect", objective = "edp"}, perf.total = {energy_j = 1.0699999999999998E-8 : f64, fits = true, latency_s = 3.6000000000000005E-8 : f64, macs = 128 : i64, peak_memory_bytes = 8.000000e+01 : f64, power_w = 0.29722222222222211 : f64}} {
  func.func @main(%arg0: tensor<4x8xi8> {perf.kind = #perf.kind<activation>}) -> tensor<4x4xi8> {
    %0 = perf.parameter from [0] : tensor<8x4xi8>
    %1 = perf.nest "matmul1" [M = 4, N = 4, K = 8] ops <macs = 1> from [2]
      ins(%arg0[M, K], %0[K, N]) outs([M, N])
      mapping <weight = 1,
        "dram" [K = 4] keep [input, weight, output],
        "buffer" [N = 4, M = 2] keep [input, weight, output],
        "pes" [K = 2 on x, M = 2 on y]>
      search <optimal>
      cost <macs = 128, latency_s = 3.2e-08, energy_j = 1.0687999999999998e-08, utilization = 1.0, bound_by = "compute"> {perf.fusion = {group = 1 : i64, on_chip = array<i64: 2>}}
      : (tensor<4x8xi8>, tensor<8x4xi8>) -> tensor<4x4xi8>
    %2 = perf.nest "add1" [D0 = 4, D1 = 4] ops <simple = 1> from [3]
      ins(%1[D0, D1], %1[D0, D1]) outs([D0, D1])
      cost <macs = 0, latency_s = 4.0e-09, energy_j = 1.2e-11, utilization = 1.0, bound_by = "vector"> {perf.fusion = {group = 1 : i64, joined, on_chip = array<i64: 0, 1>}}
      : (tensor<4x4xi8>, tensor<4x4xi8>) -> tensor<4x4xi8>
    return %2 : tensor<4x4xi8>
  }
}

