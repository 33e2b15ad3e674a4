// Programs that random testing found, reduced. Each must compile to kernels.
// RUN: tuff-opt %s --split-input-file --verify-each --require-device --vulkan-pipeline | FileCheck %s

// Both factors of a product come from the same elements.
// CHECK-LABEL: @one_tensor_twice
// CHECK: call @vulkanLaunch
func.func @one_tensor_twice(%x: tensor<?x?xi32>, %sums: tensor<?x9x9xf32>, %empty: tensor<?x9x?xi32>) -> tensor<?x9x9xf32> {
  %spread = linalg.broadcast ins(%x : tensor<?x?xi32>) outs(%empty : tensor<?x9x?xi32>) dimensions = [1]
  %y = arith.sitofp %spread : tensor<?x9x?xi32> to tensor<?x9x?xf32>
  %0 = linalg.batch_matmul
      indexing_maps = [affine_map<(b, m, n, k) -> (b, m, k)>, affine_map<(b, m, n, k) -> (b, n, k)>, affine_map<(b, m, n, k) -> (b, m, n)>]
      ins(%y, %y : tensor<?x9x?xf32>, tensor<?x9x?xf32>) outs(%sums : tensor<?x9x9xf32>) -> tensor<?x9x9xf32>
  return %0 : tensor<?x9x9xf32>
}

// -----

// A slice moves within its tensor, to a place that the device works out.
// CHECK-LABEL: @moved_slice
// CHECK-NOT: memref.load
// CHECK: call @vulkanLaunch
func.func @moved_slice(%x: tensor<24x8xi32>, %position: tensor<f32>) -> tensor<24x8xi32> {
  %integer = arith.fptosi %position : tensor<f32> to tensor<i32>
  %number = tensor.extract %integer[] : tensor<i32>
  %place = arith.index_cast %number : i32 to index
  %column = tensor.extract_slice %x[0, 0] [24, 1] [1, 1] : tensor<24x8xi32> to tensor<24xi32>
  %0 = tensor.insert_slice %column into %x[0, %place] [24, 1] [1, 1] : tensor<24xi32> into tensor<24x8xi32>
  return %0 : tensor<24x8xi32>
}

// -----

// There are no results.
// CHECK-LABEL: @no_filters
// CHECK-NOT: call @vulkanLaunch
func.func @no_filters(%x: tensor<17x?x?xf32>, %w: tensor<1x?x0xf32>, %sums: tensor<17x?x0xf32>) -> tensor<17x?x0xf32> {
  %0 = linalg.conv_1d_nwc_wcf {strides = dense<2> : tensor<1xi64>}
      ins(%x, %w : tensor<17x?x?xf32>, tensor<1x?x0xf32>) outs(%sums : tensor<17x?x0xf32>) -> tensor<17x?x0xf32>
  return %0 : tensor<17x?x0xf32>
}

// -----

// A concatenation as TOSA's lowering writes it.
// CHECK-LABEL: @filled_in
// CHECK-NOT: memref.copy
// CHECK-COUNT-2: call @vulkanLaunch
func.func @filled_in(%x: tensor<2x2xf32>, %y: tensor<3x2xf32>) -> tensor<5x2xf32> {
  %0 = tensor.empty() : tensor<5x2xf32>
  %1 = tensor.insert_slice %x into %0[0, 0] [2, 2] [1, 1] : tensor<2x2xf32> into tensor<5x2xf32>
  %2 = tensor.insert_slice %y into %1[2, 0] [3, 2] [1, 1] : tensor<3x2xf32> into tensor<5x2xf32>
  return %2 : tensor<5x2xf32>
}

// -----

// The first reduction has 7 results of no terms. The second has no results, so nothing writes them.
// CHECK-LABEL: @no_terms
// CHECK-NOT: call @vulkanLaunch{{.*}}xi32>
func.func @no_terms(%x: tensor<0x?x?xf32>, %start: tensor<7xf32>, %counts: tensor<0x?xi32>) -> tensor<0x?xi32> {
  %sums = linalg.generic {indexing_maps = [affine_map<(a, b, c) -> (a, b, c)>, affine_map<(a, b, c) -> (b)>],
                          iterator_types = ["reduction", "parallel", "reduction"]}
      ins(%x : tensor<0x?x?xf32>) outs(%start : tensor<7xf32>) {
  ^bb0(%term: f32, %sum: f32):
    %0 = arith.addf %term, %sum : f32
    linalg.yield %0 : f32
  } -> tensor<7xf32>
  %1 = linalg.generic {indexing_maps = [affine_map<(a, b, c) -> (a, b, c)>, affine_map<(a, b, c) -> (b)>, affine_map<(a, b, c) -> (a, b)>],
                       iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%x, %sums : tensor<0x?x?xf32>, tensor<7xf32>) outs(%counts : tensor<0x?xi32>) {
  ^bb0(%term: f32, %sum: f32, %count: i32):
    %above = arith.cmpf ogt, %term, %sum : f32
    %one = arith.extui %above : i1 to i32
    %0 = arith.addi %count, %one : i32
    linalg.yield %0 : i32
  } -> tensor<0x?xi32>
  return %1 : tensor<0x?xi32>
}

// -----

// A reduction is only a destination, and the next one shares its operand.
// CHECK-LABEL: @unread_root
// CHECK: call @vulkanLaunch
func.func @unread_root(%x: tensor<8x64xf32>, %start: tensor<8xf32>) -> tensor<8xf32> {
  %sums = linalg.reduce { arith.addf } ins(%x : tensor<8x64xf32>) outs(%start : tensor<8xf32>) dimensions = [1]
  %most = linalg.reduce { arith.maximumf } ins(%x : tensor<8x64xf32>) outs(%start : tensor<8xf32>) dimensions = [1]
  %0 = linalg.exp ins(%most : tensor<8xf32>) outs(%sums : tensor<8xf32>) -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// -----

// The same, where the first is kept only for its assertion.
// CHECK-LABEL: @asserting_root
// CHECK: call @vulkanLaunch
func.func @asserting_root(%x: tensor<8x64xf32>, %start: tensor<8xf32>) -> tensor<8xf32> {
  %sums = linalg.reduce ins(%x : tensor<8x64xf32>) outs(%start : tensor<8xf32>) dimensions = [1]
    (%term: f32, %sum: f32) {
      %is_number = arith.cmpf ord, %term, %term : f32
      cf.assert %is_number, "NaN"
      %more = arith.addf %term, %sum : f32
      linalg.yield %more : f32
    }
  %most = linalg.reduce { arith.maximumf } ins(%x : tensor<8x64xf32>) outs(%start : tensor<8xf32>) dimensions = [1]
  return %most : tensor<8xf32>
}
