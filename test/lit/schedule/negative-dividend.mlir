// floordiv and mod round down where a dynamic loop takes the dividend below zero.
// RUN: tuff-run %s --input=3 | FileCheck %s
// CHECK: ( ( 10, 20, 30 ), ( 20, 30, 10 ), ( 30, 10, 20 ) )
// CHECK: ( ( 0, 0, 0 ), ( -1, -1, 0 ), ( -2, -1, -1 ) )

#all = affine_map<(i, j) -> (i, j)>
#ring = affine_map<(i, j) -> ((j - i * 2) mod 3)>
#back = affine_map<(i, j) -> ((j - i * 2) floordiv 3 + 2)>

func.func @main(%n: index) {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %t = arith.constant dense<[10, 20, 30]> : tensor<3xi32>
  %u = arith.constant dense<[-2, -1, 0]> : tensor<3xi32>
  %e = tensor.empty(%n) : tensor<?x3xi32>
  %r:2 = linalg.generic {indexing_maps = [#ring, #back, #all, #all],
                         iterator_types = ["parallel", "parallel"]}
      ins(%t, %u : tensor<3xi32>, tensor<3xi32>) outs(%e, %e : tensor<?x3xi32>, tensor<?x3xi32>) {
  ^bb0(%x: i32, %y: i32, %a: i32, %b: i32):
    linalg.yield %x, %y : i32, i32
  } -> (tensor<?x3xi32>, tensor<?x3xi32>)
  %v = vector.transfer_read %r#0[%c0, %c0], %zero : tensor<?x3xi32>, vector<3x3xi32>
  %w = vector.transfer_read %r#1[%c0, %c0], %zero : tensor<?x3xi32>, vector<3x3xi32>
  vector.print %v : vector<3x3xi32>
  vector.print %w : vector<3x3xi32>
  return
}
