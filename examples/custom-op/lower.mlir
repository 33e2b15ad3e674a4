// RUN: toy-opt %s --split-input-file --verify-diagnostics --lower-toy | FileCheck %s
// RUN: toy-opt %s --split-input-file --verify-diagnostics \
// RUN:   --pass-pipeline='builtin.module(gpu.module(lower-toy{fuse},cse))' \
// RUN:   | FileCheck %s --check-prefix=FUSED
// RUN: toy-opt %s --split-input-file --verify-diagnostics --lower-toy --emit=spirv -o %t.spv

// CHECK-LABEL: gpu.func @blend
// CHECK-SAME: (%[[X:.*]]: f32, %[[Y:.*]]: f32, %[[T:.*]]: f32,
// CHECK: %[[DISTANCE:.*]] = arith.subf %[[Y]], %[[X]]
// CHECK: %[[STEP:.*]] = arith.mulf %[[T]], %[[DISTANCE]]
// CHECK: %[[RESULT:.*]] = arith.addf %[[X]], %[[STEP]]
// CHECK: memref.store %[[RESULT]]

// FUSED: %[[RESULT:.*]] = math.fma
// FUSED: memref.store %[[RESULT]]
gpu.module @kernels {
  gpu.func @blend(%x: f32, %y: f32, %t: f32, %out: memref<f32>) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    %mixed = "toy.lerp"(%x, %y, %t) : (f32, f32, f32) -> f32
    memref.store %mixed, %out[] : memref<f32>
    gpu.return
  }
}

// -----

func.func @integers(%x: i32) -> i32 {
  // expected-error @below {{'toy.lerp' op works on f32}}
  %mixed = "toy.lerp"(%x, %x, %x) : (i32, i32, i32) -> i32
  return %mixed : i32
}
