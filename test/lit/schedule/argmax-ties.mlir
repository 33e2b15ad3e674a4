// An argmax gives the first of equal terms, though the sum that they come from walks them in another
// order.
// RUN: tuff-run %s | FileCheck %s
// RUN: tuff-run %s --target=native,-cpuDevice | FileCheck %s
// CHECK: [29, 29, 29, 29, 29]

#across = affine_map<(i, j, k) -> (i, k, j)>
#along = affine_map<(i, j, k) -> (i, j, k)>
#row = affine_map<(i, j, k) -> (i)>
#sum = {indexing_maps = [#across, #row], iterator_types = ["parallel", "reduction", "reduction"]}
#shift = {indexing_maps = [#along, #row, #along], iterator_types = ["parallel", "parallel", "parallel"]}
#pick = {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i)>],
         iterator_types = ["parallel", "reduction"]}

func.func @first(%x: tensor<5x30x30xi32>) -> (tensor<5xi32>, tensor<5x30x30xi32>) {
  %zeros = arith.constant dense<0> : tensor<5xi32>
  %sums = linalg.generic #sum ins(%x : tensor<5x30x30xi32>) outs(%zeros : tensor<5xi32>) {
  ^bb0(%in: i32, %out: i32):
    %sum = arith.addi %in, %out : i32
    linalg.yield %sum : i32
  } -> tensor<5xi32>
  %empty = tensor.empty() : tensor<5x30x30xi32>
  %shifted = linalg.generic #shift ins(%x, %sums : tensor<5x30x30xi32>, tensor<5xi32>) outs(%empty : tensor<5x30x30xi32>) {
  ^bb0(%in: i32, %by: i32, %out: i32):
    %sum = arith.addi %in, %by : i32
    linalg.yield %sum : i32
  } -> tensor<5x30x30xi32>
  %flat = tensor.collapse_shape %shifted [[0], [1, 2]] : tensor<5x30x30xi32> into tensor<5x900xi32>
  %r:2 = linalg.generic #pick ins(%flat : tensor<5x900xi32>) outs(%zeros, %zeros : tensor<5xi32>, tensor<5xi32>) {
  ^bb0(%in: i32, %best: i32, %at: i32):
    %index = linalg.index 1 : index
    %j = arith.index_cast %index : index to i32
    %value = arith.maxsi %in, %best : i32
    %takes = arith.cmpi sgt, %in, %best : i32
    %place = arith.select %takes, %j, %at : i32
    linalg.yield %value, %place : i32, i32
  } -> (tensor<5xi32>, tensor<5xi32>)
  return %r#1, %shifted : tensor<5xi32>, tensor<5x30x30xi32>
}

func.func @main() -> tensor<5xi32> {
  %x = tensor.generate {
  ^bb0(%i: index, %j: index, %k: index):
    %n = affine.apply affine_map<(j, k) -> ((j * 30 + k + 971) floordiv 1000)>(%j, %k)
    %term = arith.index_cast %n : index to i32
    tensor.yield %term : i32
  } : tensor<5x30x30xi32>
  // Through a pointer, so that the call is not inlined and the terms come from memory.
  %first = func.constant @first : (tensor<5x30x30xi32>) -> (tensor<5xi32>, tensor<5x30x30xi32>)
  %r:2 = func.call_indirect %first(%x) : (tensor<5x30x30xi32>) -> (tensor<5xi32>, tensor<5x30x30xi32>)
  return %r#0 : tensor<5xi32>
}
