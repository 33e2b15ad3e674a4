// A callee stays behind once it is inlined, and needs nothing of the target.
// RUN: tuff-opt %s --demote-f64 --target=vulkan1.0 --emit=spirv-asm --validate \
// RUN:   | FileCheck %s --implicit-check-not=Float64
// CHECK: OpFMul %float

gpu.module @m {
  func.func @half(%x: f64) -> f64 {
    %h = arith.constant 0.5 : f64
    %y = arith.mulf %x, %h : f64
    return %y : f64
  }
  gpu.func @k(%a: memref<f32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %x = memref.load %a[] : memref<f32>
    %w = arith.extf %x : f32 to f64
    %y = func.call @half(%w) : (f64) -> f64
    %n = arith.truncf %y : f64 to f32
    memref.store %n, %a[] : memref<f32>
    gpu.return
  }
}
