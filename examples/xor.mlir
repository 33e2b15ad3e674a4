// A network of two layers that computes exclusive or. Run it with: tuff-run examples/xor.mlir
// Each layer, with its bias and its activation, becomes one kernel; --profile shows them.

func.func @layer(%x: tensor<4x2xf32>, %weights: tensor<2x2xf32>, %bias: tensor<2xf32>) -> tensor<4x2xf32> {
  %empty = tensor.empty() : tensor<4x2xf32>
  %start = linalg.broadcast ins(%bias : tensor<2xf32>) outs(%empty : tensor<4x2xf32>) dimensions = [0]
  %sums = linalg.matmul ins(%x, %weights : tensor<4x2xf32>, tensor<2x2xf32>)
                        outs(%start : tensor<4x2xf32>) -> tensor<4x2xf32>
  %zeros = arith.constant dense<0.0> : tensor<4x2xf32>
  %relu = arith.maximumf %sums, %zeros : tensor<4x2xf32>
  return %relu : tensor<4x2xf32>
}

ml_program.global private mutable @inputs(dense<[[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]]> : tensor<4x2xf32>) : tensor<4x2xf32>

// For each pair of bits, a score for "equal" and one for "different".
func.func @main() -> tensor<4x2xf32> {
  %bits = ml_program.global_load @inputs : tensor<4x2xf32>
  %w1 = arith.constant dense<[[1.0, 1.0], [1.0, 1.0]]> : tensor<2x2xf32>
  %b1 = arith.constant dense<[0.0, -1.0]> : tensor<2xf32>
  %w2 = arith.constant dense<[[-1.0, 1.0], [2.0, -2.0]]> : tensor<2x2xf32>
  %b2 = arith.constant dense<[1.0, 0.0]> : tensor<2xf32>
  %hidden = call @layer(%bits, %w1, %b1) : (tensor<4x2xf32>, tensor<2x2xf32>, tensor<2xf32>) -> tensor<4x2xf32>
  %scores = call @layer(%hidden, %w2, %b2) : (tensor<4x2xf32>, tensor<2x2xf32>, tensor<2xf32>) -> tensor<4x2xf32>
  return %scores : tensor<4x2xf32>
}
