// Shapes for which the usual schedule would waste most of a GPU's memory speed.
// REQUIRES: cooperative-matrix
// DEFINE: %{lower} = tuff-opt %s --target=default,+cooperativeMatrix,matrix=16x16x16:f16:f16:f32:f32,subgroupSize=32,maxComputeSharedMemorySize=49152,shaderCoreCount=132
// RUN: %{lower} --vulkan-pipeline=until=schedule | FileCheck %s --implicit-check-not=tuff.group
// RUN: tuff-run %s --device=interpreter > %t.expected
// RUN: %{lower} --vulkan-pipeline=until=plan-memory | tuff-run - --check | diff -I base@ - %t.expected

// CHECK: tuff.group = "transpose 300x4097 f32", tuff.schedule = "loops threads=256 y=4 run=248"
func.func @unaligned_rows(%x: tensor<4097x300xf32>) -> tensor<300x4097xf32> {
  %empty = tensor.empty() : tensor<300x4097xf32>
  %y = linalg.transpose ins(%x : tensor<4097x300xf32>) outs(%empty : tensor<300x4097xf32>) permutation = [1, 0]
  return %y : tensor<300x4097xf32>
}

// CHECK: tuff.group = "softmax 100000x49 f32 {{.*}} lanes=8
func.func @short_rows(%x: tensor<100000x49xf32>) -> tensor<100000x49xf32> {
  %y = linalg.softmax dimension(1) ins(%x : tensor<100000x49xf32>) outs(%x : tensor<100000x49xf32>) -> tensor<100000x49xf32>
  return %y : tensor<100000x49xf32>
}

// CHECK: tuff.group = "matmul 100000x64x64 f16", tuff.schedule = "units {{.*}} k=32
func.func @shallow(%x: tensor<100000x64xf16>, %w: tensor<64x64xf16>, %c: tensor<100000x64xf32>) -> tensor<100000x64xf32> {
  %y = linalg.matmul ins(%x, %w : tensor<100000x64xf16>, tensor<64x64xf16>) outs(%c : tensor<100000x64xf32>) -> tensor<100000x64xf32>
  return %y : tensor<100000x64xf32>
}

// CHECK: tuff.group = "matmul 16x11008x4096 f16", tuff.schedule = "units {{.*}} parts=3"
func.func @few_tiles(%x: tensor<16x4096xf16>, %w: tensor<4096x11008xf16>) -> tensor<16x11008xf32> {
  %zeros = arith.constant dense<0.0> : tensor<16x11008xf32>
  %y = linalg.matmul ins(%x, %w : tensor<16x4096xf16>, tensor<4096x11008xf16>) outs(%zeros : tensor<16x11008xf32>) -> tensor<16x11008xf32>
  return %y : tensor<16x11008xf32>
}

// The image is read where it lies.
// CHECK: tuff.group = "conv_2d_nchw_fchw
func.func @pointwise(%x: tensor<2x16x3x8xi32>, %w: tensor<12x16x1x1xi32>) -> tensor<2x12x3x8xi32> {
  %zeros = arith.constant dense<0> : tensor<2x12x3x8xi32>
  %y = linalg.conv_2d_nchw_fchw ins(%x, %w : tensor<2x16x3x8xi32>, tensor<12x16x1x1xi32>) outs(%zeros : tensor<2x12x3x8xi32>) -> tensor<2x12x3x8xi32>
  return %y : tensor<2x12x3x8xi32>
}

// CHECK: tuff.group = "transpose ?x? i32", tuff.schedule = "loops threads=256 y=4 run=32"
func.func @unknown_rows(%x: tensor<?x?xi32>, %empty: tensor<?x?xi32>) -> tensor<?x?xi32> {
  %y = linalg.transpose ins(%x : tensor<?x?xi32>) outs(%empty : tensor<?x?xi32>) permutation = [1, 0]
  return %y : tensor<?x?xi32>
}

// The calls are through values, so that they are not inlined.
// CHECK-COUNT-3: tuff.group = "generate
func.func @main() {
  %rows = arith.constant 259 : index
  %columns = arith.constant 7 : index
  %matrix = tensor.generate %rows, %columns {
  ^bb0(%i: index, %j: index):
    %n = affine.apply affine_map<(i, j) -> (i * 7 + j)>(%i, %j)
    %x = arith.index_cast %n : index to i32
    tensor.yield %x : i32
  } : tensor<?x?xi32>
  %empty = tensor.empty(%columns, %rows) : tensor<?x?xi32>
  %transpose = func.constant @unknown_rows : (tensor<?x?xi32>, tensor<?x?xi32>) -> tensor<?x?xi32>
  %turned = func.call_indirect %transpose(%matrix, %empty) : (tensor<?x?xi32>, tensor<?x?xi32>) -> tensor<?x?xi32>

  %image = tensor.generate {
  ^bb0(%b: index, %c: index, %i: index, %j: index):
    %n = affine.apply affine_map<(b, c, i, j) -> ((b * 7 + c * 5 + i * 3 + j) mod 11)>(%b, %c, %i, %j)
    %x = arith.index_cast %n : index to i32
    tensor.yield %x : i32
  } : tensor<2x16x3x8xi32>
  %filter = tensor.generate {
  ^bb0(%f: index, %c: index, %i: index, %j: index):
    %n = affine.apply affine_map<(f, c) -> ((f * 3 + c) mod 13)>(%f, %c)
    %x = arith.index_cast %n : index to i32
    tensor.yield %x : i32
  } : tensor<12x16x1x1xi32>
  %convolve = func.constant @pointwise : (tensor<2x16x3x8xi32>, tensor<12x16x1x1xi32>) -> tensor<2x12x3x8xi32>
  %mixed = func.call_indirect %convolve(%image, %filter) : (tensor<2x16x3x8xi32>, tensor<12x16x1x1xi32>) -> tensor<2x12x3x8xi32>

  %first = tensor.cast %turned : tensor<?x?xi32> to tensor<*xi32>
  %second = tensor.cast %mixed : tensor<2x12x3x8xi32> to tensor<*xi32>
  call @printMemrefI32(%first) : (tensor<*xi32>) -> ()
  call @printMemrefI32(%second) : (tensor<*xi32>) -> ()
  return
}

func.func private @printMemrefI32(tensor<*xi32>)
