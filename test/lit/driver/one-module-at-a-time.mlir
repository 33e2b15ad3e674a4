// Each gpu.module is lowered in the memory of the one before, and must not show it.
// RUN: rm -rf %t && tuff-opt %s --emit=spirv --output-dir=%t --validate
// RUN: tuff-opt %s --emit=spirv --kernel=first | cmp - %t/first.spv
// RUN: tuff-opt %s --emit=spirv --kernel=second | cmp - %t/second.spv
// RUN: tuff-opt %s --emit=spirv --kernel=third | cmp - %t/third.spv
// RUN: tuff-opt %s --emit=spirv --kernel=fourth | cmp - %t/fourth.spv
// RUN: tuff-opt %s --lower-nonuniform-access | tuff-opt --emit=spirv --kernel=fourth | cmp - %t/fourth.spv

// A module with no chosen kernel is not lowered.
// RUN: not tuff-opt %s --emit=spirv --all-kernels --target=vulkan1.0 2>&1 | FileCheck %s --check-prefix=ALL
// RUN: tuff-opt %s --emit=spirv-asm --kernel=fourth --target=vulkan1.0 | FileCheck %s --check-prefix=ONE
// ALL: error: 'memref.store' op uses f64, which needs shaderFloat64
// ONE: OpEntryPoint GLCompute %{{.*}} "fourth"

// A dump of the whole module still has those that were emitted.
// RUN: tuff-opt %s --emit=spirv --all-kernels -o /dev/null --mlir-print-ir-module-scope \
// RUN:   --mlir-print-ir-after=decorate-layout 2>&1 | grep 'gpu.module @a' | count 3

gpu.module @a {
  gpu.func @first(%m: memref<?xf64>, %x: f64) workgroup(%w: memref<4xf64, 3>, %v: memref<4xf64, 3>) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>} {
    %t = gpu.thread_id x
    memref.store %x, %w[%t] : memref<4xf64, 3>
    memref.store %x, %v[%t] : memref<4xf64, 3>
    %y = math.exp %x : f64
    memref.store %y, %m[%t] : memref<?xf64>
    gpu.return
  }
}
module attributes {tuff.target = "vulkan1.1,+shaderInt64,+index64"} {
  gpu.module @b {
    gpu.func @second(%m: memref<?xi32>, %x: i32) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
      %t = gpu.thread_id x
      memref.store %x, %m[%t] : memref<?xi32>
      gpu.return
    }
    gpu.func @third(%m: memref<?xi8>, %x: i8) kernel attributes {known_block_size = array<i32: 8, 1, 1>} {
      %t = gpu.thread_id x
      memref.store %x, %m[%t] : memref<?xi8>
      gpu.return
    }
  }
}
gpu.module @c {
  gpu.func @fourth(%m: memref<?xf32>, %x: f32) workgroup(%w: memref<4xf32, 3>, %v: memref<4xf32, 3>) kernel
      attributes {known_block_size = array<i32: 4, 1, 1>} {
    %t = gpu.thread_id x
    memref.store %x, %w[%t] : memref<4xf32, 3>
    memref.store %x, %v[%t] : memref<4xf32, 3>
    memref.store %x, %m[%t] : memref<?xf32>
    gpu.return
  }
}
