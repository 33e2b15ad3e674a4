// A tensor that is larger than lavapipe's own maxStorageBufferRange, with no device addresses.
// RUN: tuff-run %s --target=vulkan1.1 --require-device | FileCheck %s
// CHECK: 33554441

ml_program.global private mutable @ones(dense<1> : tensor<33554441xi32>) : tensor<33554441xi32>

func.func @main() {
  %ones = ml_program.global_load @ones : tensor<33554441xi32>
  %zero = arith.constant dense<0> : tensor<i32>
  %sum = linalg.reduce { arith.addi } ins(%ones : tensor<33554441xi32>) outs(%zero : tensor<i32>) dimensions = [0]
  %total = tensor.extract %sum[] : tensor<i32>
  vector.print %total : i32
  return
}
