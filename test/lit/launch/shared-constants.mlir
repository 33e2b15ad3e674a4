// A large constant that several launches name stays one buffer of the host's.
// RUN: tuff-opt %s --gpu-kernel-outlining --complete-kernel-arguments | FileCheck %s

// CHECK-LABEL: func.func @f
// CHECK-COUNT-2: memref.get_global @table :
// CHECK-NOT: @f_kernel{{.*}}_table
memref.global "private" constant @table : memref<8192xf32> = dense<1.0>
func.func @f(%out: memref<f32>, %n: index) {
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n)
             threads(%tx, %ty, %tz) in (%sx = %n, %sy = %n, %sz = %n) {
    %table = memref.get_global @table : memref<8192xf32>
    %x = memref.load %table[%tx] : memref<8192xf32>
    memref.store %x, %out[] : memref<f32>
    gpu.terminator
  }
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %n, %gy = %n, %gz = %n)
             threads(%tx, %ty, %tz) in (%sx = %n, %sy = %n, %sz = %n) {
    %table = memref.get_global @table : memref<8192xf32>
    %x = memref.load %table[%bx] : memref<8192xf32>
    memref.store %x, %out[] : memref<f32>
    gpu.terminator
  }
  return
}
