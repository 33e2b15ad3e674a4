// Sums that replace their own start race neither with left-over threads nor with a row's lanes.
// RUN: tuff-opt %s --target=default,subgroupSize=32 --attach-target --normalize-tensors --fuse-tensors \
// RUN:   --choose-schedules --bufferize --emit-kernels | tee %t | tuff-run - --check | FileCheck %s
// RUN: not grep memref.copy %t
// CHECK: ( 2000, 2001, 2002 )
memref.global "private" @starts : memref<3x2xi32> = dense<[[0, 0], [0, 1], [1, 1]]>

func.func @main() {
  %ones = arith.constant dense<1> : tensor<3x2000xi32>
  %memory = memref.get_global @starts : memref<3x2xi32>
  %starts = bufferization.to_tensor %memory restrict : memref<3x2xi32> to tensor<3x2xi32>
  %zeros = arith.constant dense<0> : tensor<3xi32>
  %before = linalg.reduce { arith.addi } ins(%starts : tensor<3x2xi32>) outs(%zeros : tensor<3xi32>) dimensions = [1]
  %after = linalg.reduce { arith.addi } ins(%ones : tensor<3x2000xi32>) outs(%before : tensor<3xi32>) dimensions = [1]
  %c0 = arith.constant 0 : index
  %none = arith.constant 0 : i32
  %all = vector.transfer_read %after[%c0], %none : tensor<3xi32>, vector<3xi32>
  vector.print %all : vector<3xi32>
  return
}
