// A sum that starts at +0 stays there, even if every product is -0.
// RUN: tuff-run %s | FileCheck %s --match-full-lines
// CHECK: 0

func.func @main() {
  %c0 = arith.constant 0 : index
  %a = arith.constant dense<[[0.0, 0.0, 0.0], [1.0, 2.0, 3.0]]> : tensor<2x3xf32>
  %x = arith.constant dense<[-1.0, -2.0, -3.0]> : tensor<3xf32>
  %zeros = arith.constant dense<0.0> : tensor<2xf32>
  %y = linalg.matvec ins(%a, %x : tensor<2x3xf32>, tensor<3xf32>) outs(%zeros : tensor<2xf32>) -> tensor<2xf32>
  %first = tensor.extract %y[%c0] : tensor<2xf32>
  vector.print %first : f32
  return
}
