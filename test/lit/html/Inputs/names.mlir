// Layers whose names would be markup, a formula, an expression or bad UTF-8.
module attributes {perf.format = #perf.format<1>} {
  func.func @main(%x: tensor<64x64xi8>,
                  %w: tensor<64x64xi8> {perf.kind = #perf.kind<parameter>}) {
    %0 = perf.nest "<script>alert(1)</script>" [M = 64, N = 64, K = 64]
      ops <macs = 1> ins(%x[M, K], %w[K, N]) outs([M, N])
      : (tensor<64x64xi8>, tensor<64x64xi8>) -> tensor<64x64xi8>
    %1 = perf.nest "</script><img src=x onerror=alert(1)>" [M = 56, N = 64, K = 64]
      ops <macs = 1> ins(%x[M, K], %w[K, N]) outs([M, N])
      : (tensor<64x64xi8>, tensor<64x64xi8>) -> tensor<56x64xi8>
    %2 = perf.nest "<!--" [M = 48, N = 64, K = 64]
      ops <macs = 1> ins(%x[M, K], %w[K, N]) outs([M, N])
      : (tensor<64x64xi8>, tensor<64x64xi8>) -> tensor<48x64xi8>
    %3 = perf.nest "=1+1" [M = 40, N = 64, K = 64]
      ops <macs = 1> ins(%x[M, K], %w[K, N]) outs([M, N])
      : (tensor<64x64xi8>, tensor<64x64xi8>) -> tensor<40x64xi8>
    %4 = perf.nest "datum.a['b'] {{data}}" [M = 32, N = 64, K = 64]
      ops <macs = 1> ins(%x[M, K], %w[K, N]) outs([M, N])
      : (tensor<64x64xi8>, tensor<64x64xi8>) -> tensor<32x64xi8>
    %5 = perf.nest "__proto__" [M = 24, N = 64, K = 64]
      ops <macs = 1> ins(%x[M, K], %w[K, N]) outs([M, N])
      : (tensor<64x64xi8>, tensor<64x64xi8>) -> tensor<24x64xi8>
    %6 = perf.nest "bad\FF\0Abyte" [M = 16, N = 64, K = 64]
      ops <macs = 1> ins(%x[M, K], %w[K, N]) outs([M, N])
      : (tensor<64x64xi8>, tensor<64x64xi8>) -> tensor<16x64xi8>
    perf.opaque "<b>op</b>"(%x) reason "<i>why</i>" : (tensor<64x64xi8>) -> ()
    return
  }
}
