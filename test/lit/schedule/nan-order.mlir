// A selection makes of NaNs what its loop would, whether lanes or workgroups share the row.
// RUN: tuff-run %s --device=interpreter | FileCheck %s
// RUN: tuff-run %s --target=native,-cpuDevice | FileCheck %s
// RUN: tuff-opt %s --normalize-tensors --fuse-tensors \
// RUN:   | sed 's/tuff.group = "reduction[^"]*"/&, tuff.schedule = "loops threads=16 lanes=8 parts=3"/' \
// RUN:   | tuff-run - | FileCheck %s

// One for which a NaN is the greatest number has no need to take a row again.
// RUN: tuff-opt %s --normalize-tensors --fuse-tensors --bufferize --emit-kernels | FileCheck %s --check-prefix=AGAIN
// AGAIN: func.func @first_nan
// AGAIN-NOT: cmpf uno
// AGAIN: func.func @before_nan
// AGAIN: cmpf uno

#all = affine_map<(i, j) -> (i, j)>
#row = affine_map<(i, j) -> (i)>
#pick = {indexing_maps = [#all, #row, #row], iterator_types = ["parallel", "reduction"]}
!terms = tensor<2x300xf32>
!values = tensor<2xf32>
!places = tensor<2xindex>

// As PyTorch has it.
func.func @first_nan(%x: !terms, %least: !values, %zero: !places) -> !places {
  %r:2 = linalg.generic #pick ins(%x : !terms) outs(%least, %zero : !values, !places) {
  ^bb0(%in: f32, %best: f32, %at: index):
    %j = linalg.index 1 : index
    %is_more = arith.cmpf ugt, %in, %best : f32
    %is_number = arith.cmpf ord, %best, %best : f32
    %takes = arith.andi %is_more, %is_number : i1
    %value = arith.select %takes, %in, %best : f32
    %place = arith.select %takes, %j, %at : index
    linalg.yield %value, %place : f32, index
  } -> (!values, !places)
  return %r#1 : !places
}

// The greatest of the terms before the first NaN.
func.func @before_nan(%x: !terms, %least: !values, %zero: !places) -> !places {
  %r:2 = linalg.generic #pick ins(%x : !terms) outs(%least, %zero : !values, !places) {
  ^bb0(%in: f32, %best: f32, %at: index):
    %j = linalg.index 1 : index
    %takes = arith.cmpf ogt, %in, %best : f32
    %value = arith.maximumf %in, %best : f32
    %place = arith.select %takes, %j, %at : index
    linalg.yield %value, %place : f32, index
  } -> (!values, !places)
  return %r#1 : !places
}

// The greatest of those after the last.
func.func @after_nan(%x: !terms, %least: !values) -> !values {
  %r = linalg.reduce ins(%x : !terms) outs(%least : !values) dimensions = [1]
    (%in: f32, %best: f32) {
      %takes = arith.cmpf ugt, %in, %best : f32
      %value = arith.select %takes, %in, %best : f32
      linalg.yield %value : f32
    }
  return %r : !values
}

// CHECK: [70, 30]
// CHECK: [30, 30]
// CHECK: [81, 100]
func.func @main() -> (!places, !places, !values) {
  %x = tensor.generate {
  ^bb0(%i: index, %j: index):
    %k = affine.apply affine_map<(j) -> ((j * 37) mod 101)>(%j)
    %whole = arith.index_cast %k : index to i32
    %number = arith.sitofp %whole : i32 to f32
    %gap = affine.apply affine_map<(i, j) -> ((j + 42) mod 112 + i)>(%i, %j)
    %c0 = arith.constant 0 : index
    %is_nan = arith.cmpi eq, %gap, %c0 : index
    %nan = arith.constant 0x7FC00000 : f32
    %term = arith.select %is_nan, %nan, %number : f32
    tensor.yield %term : f32
  } : !terms
  %least = arith.constant dense<0xFF800000> : !values
  %zero = arith.constant dense<0> : !places
  %first = func.call @first_nan(%x, %least, %zero) : (!terms, !values, !places) -> !places
  %before = func.call @before_nan(%x, %least, %zero) : (!terms, !values, !places) -> !places
  %after = func.call @after_nan(%x, %least) : (!terms, !values) -> !values
  return %first, %before, %after : !places, !places, !values
}
