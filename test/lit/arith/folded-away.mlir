// A type that folding removes needs no feature, with or without the optimiser.

// RUN: tuff-opt %s -O0 --target=vulkan1.1 --emit=spirv-asm --validate | FileCheck %s --implicit-check-not=Float

// CHECK: %[[ZERO:.*]] = OpConstant %{{.*}} 0
// CHECK: OpStore %{{.*}} %[[ZERO]]
gpu.module @m {
  gpu.func @k(%m: memref<4xi32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %i = gpu.block_id x
    %x = memref.load %m[%i] : memref<4xi32>
    %c0 = arith.constant 0 : i32
    %zero = arith.muli %x, %c0 : i32
    %wide = arith.sitofp %zero : i32 to f64
    %back = arith.fptosi %wide : f64 to i32
    memref.store %back, %m[%i] : memref<4xi32>
    gpu.return
  }
}
