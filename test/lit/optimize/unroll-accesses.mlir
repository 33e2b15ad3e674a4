// RUN: tuff-opt %s --unroll-loops | FileCheck %s

// The array would need 1,024 loads in a row, which a driver is slow to compile. So it stays in
// memory, and neither loop gains by being unrolled.
// CHECK-COUNT-2: scf.for
// CHECK: memref.load %arg0
// CHECK-NOT: memref.load %arg0
gpu.module @kernels {
  gpu.func @k(%a: memref<16x64xf32>) private(%p: memref<16x64xf32, #gpu.address_space<private>>) kernel {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c16 = arith.constant 16 : index
    %c64 = arith.constant 64 : index
    scf.for %k = %c0 to %c16 step %c1 {
      scf.for %i = %c0 to %c64 step %c1 {
        %v = memref.load %a[%k, %i] : memref<16x64xf32>
        memref.store %v, %p[%k, %i] : memref<16x64xf32, #gpu.address_space<private>>
      }
    }
    gpu.return
  }
}
