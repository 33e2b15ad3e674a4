// RUN: tuff-opt %s --normalize-tensors --normalize-tensors --fuse-tensors --hoist-constants \
// RUN:   --choose-schedules | FileCheck %s

// Weights are packed once, at load, and each product reads a word at a time, along the row.

// CHECK:      tuff.initializer
// CHECK:        tuff.group = "pack_bits
// CHECK-NOT:  tuff.initializer
// CHECK:      func.func @twice
// CHECK-NOT:    global_load_const
// CHECK:        ml_program.global_load {{.*}} : tensor<512x64xi32>
// CHECK-NOT:    global_load
// CHECK:        tuff.group = "matvec{{.*}} width=8
// CHECK:        tuff.group = "matvec{{.*}} width=8
// CHECK-NOT:    tuff.group

ml_program.global private @w(#ml_program.extern<tensor<512x512xi4>>) : tensor<512x512xi4>

func.func @twice(%x: tensor<512xf32>) -> tensor<512xf32> {
  %w = ml_program.global_load_const @w : tensor<512x512xi4>
  %zeros = arith.constant dense<0.0> : tensor<512xf32>
  %y = linalg.matvec ins(%w, %x : tensor<512x512xi4>, tensor<512xf32>)
                     outs(%zeros : tensor<512xf32>) -> tensor<512xf32>
  %z = linalg.matvec ins(%w, %y : tensor<512x512xi4>, tensor<512xf32>)
                     outs(%zeros : tensor<512xf32>) -> tensor<512xf32>
  return %z : tensor<512xf32>
}
