// Attention whose weights are rounded to a minifloat keeps that rounding: here 1/12 becomes 11/128.
// RUN: tuff-run %s --device=interpreter | FileCheck %s
// RUN: tuff-opt %s --target=default,subgroupSize=32 --attach-target --normalize-tensors --fuse-tensors \
// RUN:   --bufferize --emit-kernels | tuff-run - --device=interpreter | FileCheck %s
// CHECK: 1.03125

!square = tensor<12x12xf32>

func.func @main() -> f32 {
  %ones = arith.constant dense<1.0> : !square
  %zeros = arith.constant dense<0.0> : !square
  %scores = linalg.matmul ins(%ones, %ones : !square, !square) outs(%zeros : !square) -> !square
  %weights = linalg.softmax dimension(1) ins(%scores : !square) outs(%zeros : !square) -> !square
  %rounded = arith.truncf %weights : !square to tensor<12x12xf8E4M3FN>
  %y = linalg.matmul ins(%rounded, %ones : tensor<12x12xf8E4M3FN>, !square) outs(%zeros : !square) -> !square
  %c0 = arith.constant 0 : index
  %first = tensor.extract %y[%c0, %c0] : !square
  return %first : f32
}
