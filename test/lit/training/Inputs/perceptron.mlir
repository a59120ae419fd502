// The workload of docs/backward.md.
module attributes {perf.format = #perf.format<1>} {
  func.func @main(%x: tensor<4x8xf32>) -> tensor<4x2xf32> {
    %w1 = perf.parameter : tensor<8x16xf32>
    %b1 = perf.parameter : tensor<16xf32>
    %w2 = perf.parameter : tensor<16x2xf32>
    %y = perf.nest "up" [M = 4, N = 16, K = 8] ops <macs = 1>
      ins(%x[M, K], %w1[K, N], %b1[N]) outs([M, N])
      : (tensor<4x8xf32>, tensor<8x16xf32>, tensor<16xf32>) -> tensor<4x16xf32>
    %h = perf.nest "relu" [M = 4, N = 16] ops <simple = 1>
      ins(%y[M, N]) outs([M, N]) : (tensor<4x16xf32>) -> tensor<4x16xf32>
    %z = perf.nest "down" [M = 4, N = 2, K = 16] ops <macs = 1>
      ins(%h[M, K], %w2[K, N]) outs([M, N])
      : (tensor<4x16xf32>, tensor<16x2xf32>) -> tensor<4x2xf32>
    return %z : tensor<4x2xf32>
  }
}
