// What is hoisted from a function is ready when an earlier initializer calls it.
// RUN: tuff-run %s | FileCheck %s
// CHECK: [1, 4, 9, 16]

ml_program.global private @weight(dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf32>) : tensor<4xf32>
ml_program.global private mutable @state(dense<0.0> : tensor<4xf32>) : tensor<4xf32>

func.func private @setup() attributes {tuff.initializer} {
  %f = func.constant @squares : () -> tensor<4xf32>
  %t = func.call_indirect %f() : () -> tensor<4xf32>
  ml_program.global_store @state = %t : tensor<4xf32>
  return
}

func.func private @squares() -> tensor<4xf32> {
  %w = ml_program.global_load_const @weight : tensor<4xf32>
  %empty = tensor.empty() : tensor<4xf32>
  %r = linalg.mul ins(%w, %w : tensor<4xf32>, tensor<4xf32>) outs(%empty : tensor<4xf32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}

func.func @main() -> tensor<4xf32> {
  %t = ml_program.global_load @state : tensor<4xf32>
  return %t : tensor<4xf32>
}
