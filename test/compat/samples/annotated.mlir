module attributes {perf.total = {arch = "frozen", energy_j = 1.7251999999999998E-8 : f64, fingerprint = "1ebfce00", fits = true, format = 1 : i64, latency_s = 4.4000000000000004E-8 : f64, macs = 128 : i64, peak_memory_bytes = 8.000000e+01 : f64, power_w = 0.39209090909090899 : f64, unmodelled = 0 : i64}} {
  func.func @main(%arg0: tensor<4x8xi8>) -> tensor<4x4xi8> attributes {perf.total = {arch = "frozen", energy_j = 1.7251999999999998E-8 : f64, fingerprint = "1ebfce00", fits = true, format = 1 : i64, latency_s = 4.4000000000000004E-8 : f64, macs = 128 : i64, peak_memory_bytes = 8.000000e+01 : f64, power_w = 0.39209090909090899 : f64, unmodelled = 0 : i64}} {
    %cst = arith.constant dense<1> : tensor<8x4xi8>
    %cst_0 = arith.constant dense<0> : tensor<4x4xi8>
    %0 = linalg.matmul {perf.cost = {bound_by = "compute", energy_j = 1.0687999999999998E-8 : f64, latency_s = 3.200000e-08 : f64, macs = 128 : i64, memory_bytes = 8.000000e+01 : f64, search = "optimal", utilization = 1.000000e+00 : f64}} ins(%arg0, %cst : tensor<4x8xi8>, tensor<8x4xi8>) outs(%cst_0 : tensor<4x4xi8>) -> tensor<4x4xi8>
    %1 = linalg.add {perf.cost = {bound_by = "dram", energy_j = 6.5640000000000009E-9 : f64, latency_s = 1.200000e-08 : f64, macs = 0 : i64, memory_bytes = 6.400000e+01 : f64, utilization = 0.33333333333333331 : f64}} ins(%0, %0 : tensor<4x4xi8>, tensor<4x4xi8>) outs(%cst_0 : tensor<4x4xi8>) -> tensor<4x4xi8>
    return %1 : tensor<4x4xi8>
  }
}

