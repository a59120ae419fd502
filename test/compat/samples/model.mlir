!y = tensor<4x4xi8>
func.func @main(%x: tensor<4x8xi8>) -> !y {
  %w = arith.constant dense<1> : tensor<8x4xi8>
  %zero = arith.constant dense<0> : !y
  %y = linalg.matmul ins(%x, %w : tensor<4x8xi8>, tensor<8x4xi8>) outs(%zero : !y) -> !y
  %z = linalg.add ins(%y, %y : !y, !y) outs(%zero : !y) -> !y
  return %z : !y
}
