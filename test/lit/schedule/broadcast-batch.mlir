// Weights that are broadcast along a batch are read as one matrix, so single rows still get tiles.
// A batch that only repeats in part stays a batch.
// RUN: tuff-opt %s --attach-target --normalize-tensors --fuse-tensors --choose-schedules | FileCheck %s
// RUN: tuff-run %s --device=interpreter | grep -v Unranked > %t
// RUN: tuff-run %s --require-device | grep -v Unranked | diff - %t

// CHECK: tuff.group = "batch_matmul 12x1x10x8 {{.*}}tuff.schedule = "product
// CHECK: tuff.group = "batch_matmul 12x1x10x8 {{.*}}tuff.schedule = "loops

func.func private @printMemrefF32(tensor<*xf32>)

func.func @main() {
  %data = tensor.generate {
  ^bb0(%i: index, %j: index, %k: index):
    %n = affine.apply affine_map<(i, j, k) -> ((i * 2 + j * 5 + k * 3) mod 7 - 3)>(%i, %j, %k)
    %m = arith.index_cast %n : index to i32
    %x = arith.sitofp %m : i32 to f32
    tensor.yield %x : f32
  } : tensor<12x8x10xf32>
  %x = tensor.extract_slice %data[0, 0, 0] [12, 1, 8] [1, 1, 1] : tensor<12x8x10xf32> to tensor<12x1x8xf32>
  %one = tensor.extract_slice %data[1, 0, 0] [1, 8, 10] [1, 1, 1] : tensor<12x8x10xf32> to tensor<8x10xf32>
  %three = tensor.extract_slice %data[2, 0, 0] [3, 8, 10] [1, 1, 1] : tensor<12x8x10xf32> to tensor<3x8x10xf32>
  %empty = tensor.empty() : tensor<3x4x8x10xf32>
  %zeros = arith.constant dense<0.0> : tensor<12x1x10xf32>

  %all = linalg.broadcast ins(%one : tensor<8x10xf32>) outs(%empty : tensor<3x4x8x10xf32>) dimensions = [0, 1]
  %same = tensor.collapse_shape %all [[0, 1], [2], [3]] : tensor<3x4x8x10xf32> into tensor<12x8x10xf32>
  %y = linalg.batch_matmul ins(%x, %same : tensor<12x1x8xf32>, tensor<12x8x10xf32>)
                           outs(%zeros : tensor<12x1x10xf32>) -> tensor<12x1x10xf32>
  %shown_y = tensor.cast %y : tensor<12x1x10xf32> to tensor<*xf32>
  call @printMemrefF32(%shown_y) : (tensor<*xf32>) -> ()

  %fours = linalg.broadcast ins(%three : tensor<3x8x10xf32>) outs(%empty : tensor<3x4x8x10xf32>) dimensions = [1]
  %some = tensor.collapse_shape %fours [[0, 1], [2], [3]] : tensor<3x4x8x10xf32> into tensor<12x8x10xf32>
  %z = linalg.batch_matmul ins(%x, %some : tensor<12x1x8xf32>, tensor<12x8x10xf32>)
                           outs(%zeros : tensor<12x1x10xf32>) -> tensor<12x1x10xf32>
  %shown_z = tensor.cast %z : tensor<12x1x10xf32> to tensor<*xf32>
  call @printMemrefF32(%shown_z) : (tensor<*xf32>) -> ()
  return
}
