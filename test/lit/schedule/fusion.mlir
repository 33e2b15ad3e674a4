// Which ops share a kernel. A label is the root, its loops and type, and how many ops joined it.
// RUN: tuff-opt %s --split-input-file --attach-target --normalize-tensors --fuse-tensors \
// RUN:   | FileCheck %s --implicit-check-not=tuff.group

// A product takes its transposed weights, and its epilogue through a reshape.
// CHECK-LABEL: @linear
// CHECK: tuff.group = "matmul 32x24x16 f32 +2"
func.func @linear(%x: tensor<32x16xf32>, %w: tensor<24x16xf32>, %r: tensor<4x8x24xf32>) -> tensor<4x8x24xf32> {
  %e = tensor.empty() : tensor<16x24xf32>
  %t = linalg.transpose ins(%w : tensor<24x16xf32>) outs(%e : tensor<16x24xf32>) permutation = [1, 0]
  %zeros = arith.constant dense<0.0> : tensor<32x24xf32>
  %p = linalg.matmul ins(%x, %t : tensor<32x16xf32>, tensor<16x24xf32>) outs(%zeros : tensor<32x24xf32>) -> tensor<32x24xf32>
  %v = tensor.expand_shape %p [[0, 1], [2]] output_shape [4, 8, 24] : tensor<32x24xf32> into tensor<4x8x24xf32>
  %a = math.tanh %v : tensor<4x8x24xf32>
  %y = arith.addf %a, %r : tensor<4x8x24xf32>
  return %y : tensor<4x8x24xf32>
}

// -----

// CHECK-LABEL: @softmax
// CHECK: tuff.group = "softmax ?x? f32 +4"
func.func @softmax(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %twice = arith.addf %x, %x : tensor<?x?xf32>
  %y = linalg.softmax dimension(1) ins(%twice : tensor<?x?xf32>) outs(%x : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// -----

// Real work on an operand is stored, since a product reads each element many times. Widening is not.
// CHECK-LABEL: @operands
// CHECK: tuff.group = "exp 32x16 f32"
// CHECK: tuff.group = "matmul 32x24x16 f32 +1"
func.func @operands(%x: tensor<32x16xf32>, %q: tensor<16x24xi8>, %c: tensor<32x24xf32>) -> tensor<32x24xf32> {
  %a = math.exp %x : tensor<32x16xf32>
  %w = arith.sitofp %q : tensor<16x24xi8> to tensor<16x24xf32>
  %p = linalg.matmul ins(%a, %w : tensor<32x16xf32>, tensor<16x24xf32>) outs(%c : tensor<32x24xf32>) -> tensor<32x24xf32>
  return %p : tensor<32x24xf32>
}

// -----

// An op that reads a product in another order too cannot join it.
// CHECK-LABEL: @symmetric
// CHECK: tuff.group = "matmul 16x16x16 f32"
// CHECK: tuff.group = "addf 16x16 f32"
func.func @symmetric(%x: tensor<16x16xf32>) -> tensor<16x16xf32> {
  %p = linalg.matmul ins(%x, %x : tensor<16x16xf32>, tensor<16x16xf32>) outs(%x : tensor<16x16xf32>) -> tensor<16x16xf32>
  %t = linalg.transpose ins(%p : tensor<16x16xf32>) outs(%x : tensor<16x16xf32>) permutation = [1, 0]
  %y = arith.addf %p, %t : tensor<16x16xf32>
  return %y : tensor<16x16xf32>
}

// -----

// CHECK-LABEL: @gated
// CHECK: tuff.group = "matvec 64x128 f32 +2"
func.func @gated(%x: tensor<128xf32>, %gate: tensor<64x128xf32>, %up: tensor<64x128xf32>) -> tensor<64xf32> {
  %zeros = arith.constant dense<0.0> : tensor<64xf32>
  %g = linalg.matvec ins(%gate, %x : tensor<64x128xf32>, tensor<128xf32>) outs(%zeros : tensor<64xf32>) -> tensor<64xf32>
  %u = linalg.matvec ins(%up, %x : tensor<64x128xf32>, tensor<128xf32>) outs(%zeros : tensor<64xf32>) -> tensor<64xf32>
  %y = arith.mulf %g, %u : tensor<64xf32>
  return %y : tensor<64xf32>
}

// -----

// The image and the filter are copied with their channels last, and so is what lies between.
// CHECK-LABEL: @channels_last
// CHECK: scf.execute_region -> tensor<1x12x12x16xf32>
// CHECK: tuff.group = "elementwise 1x16x12x12 f32"
// CHECK: scf.execute_region -> tensor<16x3x3x16xf32>
// CHECK: tuff.group = "elementwise 16x16x3x3 f32"
// CHECK: scf.execute_region -> tensor<1x10x10x16xf32>
// CHECK: tuff.group = "conv_2d_nchw_fchw 1x16x10x10x16x3x3 f32"
// CHECK: scf.execute_region -> tensor<1x16x9x9xf32>
// CHECK: tuff.group = "pooling_nchw_max 1x16x9x9x2x2 f32"
func.func @channels_last(%x: tensor<1x16x12x12xf32>, %w: tensor<16x16x3x3xf32>) -> tensor<1x16x9x9xf32> {
  %zeros = arith.constant dense<0.0> : tensor<1x16x10x10xf32>
  %c = linalg.conv_2d_nchw_fchw ins(%x, %w : tensor<1x16x12x12xf32>, tensor<16x16x3x3xf32>) outs(%zeros : tensor<1x16x10x10xf32>) -> tensor<1x16x10x10xf32>
  %window = tensor.empty() : tensor<2x2xf32>
  %least = arith.constant dense<0.0> : tensor<1x16x9x9xf32>
  %y = linalg.pooling_nchw_max ins(%c, %window : tensor<1x16x10x10xf32>, tensor<2x2xf32>) outs(%least : tensor<1x16x9x9xf32>) -> tensor<1x16x9x9xf32>
  return %y : tensor<1x16x9x9xf32>
}

// -----

// A gather still only moves elements when it wraps and checks its subscript.
// CHECK-LABEL: @checked_gather
// CHECK: tuff.group = "elementwise 8x16 f32"
func.func @checked_gather(%table: tensor<40x16xf32>, %row: tensor<i64>, %x: tensor<8x16xf32>) -> tensor<8x16xf32> {
  %c0 = arith.constant 0 : i64
  %c40 = arith.constant 40 : i64
  %picked = tensor.generate {
  ^bb0(%column: index):
    %given = tensor.extract %row[] : tensor<i64>
    %is_negative = arith.cmpi slt, %given, %c0 : i64
    %from_end = arith.addi %given, %c40 : i64
    %wrapped = arith.select %is_negative, %from_end, %given : i64
    %is_inside = arith.cmpi ult, %wrapped, %c40 : i64
    cf.assert %is_inside, "index out of range"
    %i = arith.index_cast %wrapped : i64 to index
    %element = tensor.extract %table[%i, %column] : tensor<40x16xf32>
    tensor.yield %element : f32
  } : tensor<16xf32>
  %y = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>],
                       iterator_types = ["parallel", "parallel"]}
      ins(%x, %picked : tensor<8x16xf32>, tensor<16xf32>) outs(%x : tensor<8x16xf32>) {
  ^bb0(%a: f32, %b: f32, %unused: f32):
    %product = arith.mulf %a, %b : f32
    linalg.yield %product : f32
  } -> tensor<8x16xf32>
  return %y : tensor<8x16xf32>
}

// -----

// Each step reads the last at two places, so one kernel would hold 512 copies of the first.
// CHECK-LABEL: @stencils
// CHECK-COUNT-2: tuff.group
func.func @stencils(%x: tensor<4096xf32>) -> tensor<4096xf32> {
  %0 = call @thrice(%x) : (tensor<4096xf32>) -> tensor<4096xf32>
  %1 = call @thrice(%0) : (tensor<4096xf32>) -> tensor<4096xf32>
  %2 = call @thrice(%1) : (tensor<4096xf32>) -> tensor<4096xf32>
  %3 = call @step(%2) : (tensor<4096xf32>) -> tensor<4096xf32>
  return %3 : tensor<4096xf32>
}
func.func private @thrice(%x: tensor<4096xf32>) -> tensor<4096xf32> {
  %0 = call @step(%x) : (tensor<4096xf32>) -> tensor<4096xf32>
  %1 = call @step(%0) : (tensor<4096xf32>) -> tensor<4096xf32>
  %2 = call @step(%1) : (tensor<4096xf32>) -> tensor<4096xf32>
  return %2 : tensor<4096xf32>
}
func.func private @step(%x: tensor<4096xf32>) -> tensor<4096xf32> {
  %y = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ((3 * i + 1) mod 4096)>, affine_map<(i) -> (i)>],
                       iterator_types = ["parallel"]}
      ins(%x, %x : tensor<4096xf32>, tensor<4096xf32>) outs(%x : tensor<4096xf32>) {
  ^bb0(%a: f32, %b: f32, %unused: f32):
    %sum = arith.addf %a, %b : f32
    linalg.yield %sum : f32
  } -> tensor<4096xf32>
  return %y : tensor<4096xf32>
}
