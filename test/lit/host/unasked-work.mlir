// A body runs on no element that the program does not give it, where it would fail or never end.
// RUN: tuff-run %s --entry=update | FileCheck %s
// RUN: tuff-opt %s --normalize-tensors --fuse-tensors --hoist-constants | not grep tuff.initializer
// CHECK: [7, 5, 6]

#each = {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}

// Not a left-over thread's, in an update that could be made in place.
func.func @update() -> tensor<3xi32> {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i32
  %eight = arith.constant 8 : i32
  %given = arith.constant dense<[0, 6, 7]> : tensor<3xi32>
  %counts = tensor.insert %eight into %given[%c0] : tensor<3xi32>
  %r = linalg.generic #each outs(%counts : tensor<3xi32>) {
  ^bb0(%count: i32):
    %is_left = arith.cmpi sgt, %count, %zero : i32
    cf.assert %is_left, "none is left"
    %one = arith.constant 1 : i32
    %fewer = arith.subi %count, %one : i32
    linalg.yield %fewer : i32
  } -> tensor<3xi32>
  return %r : tensor<3xi32>
}

// Nor a constant's, in a function that is never called.
func.func @endless() -> tensor<2xi32> {
  %one = arith.constant 1 : i32
  %given = arith.constant dense<[0, 6]> : tensor<2xi32>
  %r = linalg.generic #each outs(%given : tensor<2xi32>) {
  ^bb0(%start: i32):
    %last = scf.while (%x = %start) : (i32) -> i32 {
      %goes_on = arith.cmpi ne, %x, %one : i32
      scf.condition(%goes_on) %x : i32
    } do {
    ^bb0(%x: i32):
      %half = arith.shrui %x, %one : i32
      scf.yield %half : i32
    }
    linalg.yield %last : i32
  } -> tensor<2xi32>
  return %r : tensor<2xi32>
}
