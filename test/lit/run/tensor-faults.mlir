// The interpreter stops at a tensor op whose sizes or subscripts are wrong, and gives them.
// DEFINE: %{fails} = not tuff-run %s --device=interpreter 2>&1 --input 3 --input 4 --entry
#same = affine_map<(i) -> (i)>

// RUN: %{fails} loops | FileCheck %s --check-prefix=LOOPS
func.func @loops(%m: index, %n: index) {
  %a = tensor.empty(%m, %n) : tensor<?x?xf32>
  // LOOPS: [[@LINE+1]]:8: error: the sizes disagree: loop 2 of 'linalg.matmul' is 4 long in 3x4xf32, and 3 in 3x4xf32
  %0 = linalg.matmul ins(%a, %a : tensor<?x?xf32>, tensor<?x?xf32>) outs(%a : tensor<?x?xf32>) -> tensor<?x?xf32>
  return
}

// RUN: %{fails} window | FileCheck %s --check-prefix=WINDOW
func.func @window(%m: index, %n: index) {
  %short = tensor.empty(%m) : tensor<?xf32>
  %long = tensor.empty(%n) : tensor<?xf32>
  // WINDOW: [[@LINE+1]]:8: error: out of bounds: 'linalg.conv_1d' at [4] of a tensor of 4xf32
  %0 = linalg.conv_1d ins(%long, %short : tensor<?xf32>, tensor<?xf32>) outs(%short : tensor<?xf32>) -> tensor<?xf32>
  return
}

// RUN: %{fails} remainder | FileCheck %s --check-prefix=REMAINDER
func.func @remainder(%m: index, %n: index) {
  %short = memref.alloc(%m) : memref<?xf32>
  %long = memref.alloc(%n) : memref<?xf32>
  // REMAINDER: [[@LINE+1]]:3: error: out of bounds: 'linalg.generic' at [3] of a memref of 3xf32
  linalg.generic {indexing_maps = [affine_map<(i) -> ((i + 2) mod 4)>, #same], iterator_types = ["parallel"]}
      ins(%short : memref<?xf32>) outs(%long : memref<?xf32>) {
  ^bb0(%x: f32, %y: f32):
    linalg.yield %x : f32
  }
  return
}

// RUN: %{fails} elementwise | FileCheck %s --check-prefix=ELEMENTWISE
func.func @elementwise(%m: index, %n: index) {
  %short = tensor.empty(%m) : tensor<?xi8>
  %long = tensor.empty(%n) : tensor<?xi8>
  // ELEMENTWISE: [[@LINE+1]]:8: error: the sizes disagree: 'arith.addi' has 3xi8 and 4xi8
  %0 = arith.addi %short, %long : tensor<?xi8>
  return
}

// RUN: %{fails} element | FileCheck %s --check-prefix=ELEMENT
func.func @element(%m: index, %n: index) {
  %t = tensor.splat %m[%m] : tensor<?xindex>
  // ELEMENT: [[@LINE+1]]:8: error: out of bounds: 'tensor.insert' at [3] of a tensor of 3xindex
  %0 = tensor.insert %n into %t[%m] : tensor<?xindex>
  return
}

// RUN: %{fails} slice | FileCheck %s --check-prefix=SLICE
func.func @slice(%m: index, %n: index) {
  %t = tensor.empty(%n) : tensor<?xf32>
  // SLICE: [[@LINE+1]]:8: error: out of bounds: 'tensor.extract_slice' takes 3 elements from 0 in steps of 2 along dimension 0, which has 4
  %0 = tensor.extract_slice %t[0] [%m] [2] : tensor<?xf32> to tensor<?xf32>
  return
}

// RUN: %{fails} part | FileCheck %s --check-prefix=PART
func.func @part(%m: index, %n: index) {
  %t = tensor.empty(%n) : tensor<?xf32>
  // PART: [[@LINE+1]]:8: error: the sizes disagree: 'tensor.insert_slice' has 4xf32 and 3xf32
  %0 = tensor.insert_slice %t into %t[0] [%m] [1] : tensor<?xf32> into tensor<?xf32>
  return
}

// RUN: %{fails} row | FileCheck %s --check-prefix=ROW
func.func @row(%m: index, %n: index) {
  %t = tensor.empty() : tensor<4x2xf32>
  %rows = tensor.from_elements %m, %n : tensor<2x1xindex>
  // ROW: [[@LINE+1]]:8: error: out of bounds: 'tensor.gather' takes 1 elements from 4
  %0 = tensor.gather %t[%rows] gather_dims([0]) : (tensor<4x2xf32>, tensor<2x1xindex>) -> tensor<2x2xf32>
  return
}

// RUN: %{fails} expansion | FileCheck %s --check-prefix=EXPANSION
func.func @expansion(%m: index, %n: index) {
  %t = tensor.empty(%n) : tensor<?xf32>
  // EXPANSION: [[@LINE+1]]:8: error: the sizes disagree: 'tensor.expand_shape' has 4xf32 and 3x2xf32
  %0 = tensor.expand_shape %t [[0, 1]] output_shape [%m, 2] : tensor<?xf32> into tensor<?x2xf32>
  return
}

// RUN: %{fails} concat | FileCheck %s --check-prefix=CONCAT
func.func @concat(%m: index, %n: index) {
  %a = tensor.empty(%m) : tensor<1x?xf32>
  %b = tensor.empty(%n) : tensor<1x?xf32>
  // CONCAT: [[@LINE+1]]:8: error: the sizes disagree: 'tensor.concat' has 1x3xf32 and 1x4xf32
  %0 = tensor.concat dim(0) %a, %b : (tensor<1x?xf32>, tensor<1x?xf32>) -> tensor<2x?xf32>
  return
}

// RUN: %{fails} tiles | FileCheck %s --check-prefix=TILES
func.func @tiles(%m: index, %n: index) {
  %t = tensor.empty(%m) : tensor<?xf32>
  %out = tensor.empty() : tensor<2x2xf32>
  // TILES: [[@LINE+1]]:8: error: the sizes disagree: 'linalg.pack' has 3xf32 and 2x2xf32
  %0 = linalg.pack %t inner_dims_pos = [0] inner_tiles = [2] into %out : tensor<?xf32> -> tensor<2x2xf32>
  return
}

// RUN: %{fails} cast | FileCheck %s --check-prefix=CAST
func.func @cast(%m: index, %n: index) {
  %t = tensor.empty(%m) : tensor<?xf32>
  // CAST: [[@LINE+1]]:8: error: a tensor of 3xf32 is not a tensor<4xf32>
  %0 = tensor.cast %t : tensor<?xf32> to tensor<4xf32>
  return
}

// RUN: %{fails} negative | FileCheck %s --check-prefix=NEGATIVE
func.func @negative(%m: index, %n: index) {
  %size = arith.subi %m, %n : index
  // NEGATIVE: [[@LINE+1]]:8: error: dimension 0 has the negative size -1
  %0 = tensor.empty(%size) : tensor<?xf32>
  return
}
