// An initializer that is also called leaves a tensor that was loaded before as it was.
// RUN: tuff-run %s | FileCheck %s
// CHECK: [4, 4]

ml_program.global private mutable @state(dense<1> : tensor<2xi32>) : tensor<2xi32>

func.func private @double() attributes {tuff.initializer} {
  %t = ml_program.global_load @state : tensor<2xi32>
  %twice = arith.addi %t, %t : tensor<2xi32>
  ml_program.global_store @state = %twice : tensor<2xi32>
  return
}

func.func @main() -> tensor<2xi32> {
  %t = ml_program.global_load @state : tensor<2xi32>
  func.call @double() : () -> ()
  %squares = arith.muli %t, %t : tensor<2xi32>
  return %squares : tensor<2xi32>
}
