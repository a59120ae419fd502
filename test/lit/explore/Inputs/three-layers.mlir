func.func @layers(%x: tensor<?x256xi8>) -> tensor<?x32xi8> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?x256xi8>
  %w1 = arith.constant dense<3> : tensor<256x128xi8>
  %w2 = arith.constant dense<3> : tensor<128x192xi8>
  %w3 = arith.constant dense<3> : tensor<192x32xi8>
  %zero = arith.constant 0 : i8
  %e1 = tensor.empty(%n) : tensor<?x128xi8>
  %z1 = linalg.fill ins(%zero : i8) outs(%e1 : tensor<?x128xi8>) -> tensor<?x128xi8>
  %a = linalg.matmul ins(%x, %w1 : tensor<?x256xi8>, tensor<256x128xi8>)
      outs(%z1 : tensor<?x128xi8>) -> tensor<?x128xi8>
  %e2 = tensor.empty(%n) : tensor<?x192xi8>
  %z2 = linalg.fill ins(%zero : i8) outs(%e2 : tensor<?x192xi8>) -> tensor<?x192xi8>
  %b = linalg.matmul ins(%a, %w2 : tensor<?x128xi8>, tensor<128x192xi8>)
      outs(%z2 : tensor<?x192xi8>) -> tensor<?x192xi8>
  %e3 = tensor.empty(%n) : tensor<?x32xi8>
  %z3 = linalg.fill ins(%zero : i8) outs(%e3 : tensor<?x32xi8>) -> tensor<?x32xi8>
  %c = linalg.matmul ins(%b, %w3 : tensor<?x192xi8>, tensor<192x32xi8>)
      outs(%z3 : tensor<?x32xi8>) -> tensor<?x32xi8>
  return %c : tensor<?x32xi8>
}
