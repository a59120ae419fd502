// A dense layer with a ReLU, in the form that JAX prints. 2,097,152 MACs.
module @jit_apply {
  func.func public @main(%w: tensor<256x128xf32>, %x: tensor<64x256xf32>) -> tensor<64x128xf32> {
    %0 = stablehlo.dot_general %x, %w, contracting_dims = [1] x [0] : (tensor<64x256xf32>, tensor<256x128xf32>) -> tensor<64x128xf32>
    %zeros = stablehlo.constant dense<0.000000e+00> : tensor<64x128xf32>
    %1 = stablehlo.maximum %0, %zeros : tensor<64x128xf32>
    return %1 : tensor<64x128xf32>
  }
}
