// NVIDIA's driver 580 can lose the last bit of a conversion from f32 to i64, so none is emitted.

// RUN: tuff-opt %s --emit=spirv-asm --validate | FileCheck %s --implicit-check-not='OpConvertFTo{{[SU]}} %ulong'

// CHECK-COUNT-4: OpConvertFToU %uint
gpu.module @m {
  gpu.func @k(%out: memref<2xi64>, %single: f32, %half: f16) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    %signed = arith.fptosi %single : f32 to i64
    %unsigned = arith.fptoui %half : f16 to i64
    affine.store %signed, %out[0] : memref<2xi64>
    affine.store %unsigned, %out[1] : memref<2xi64>
    gpu.return
  }
}
