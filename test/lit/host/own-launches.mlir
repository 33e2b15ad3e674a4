// Launches that are written by hand keep their own grids, whatever they promise.
// RUN: tuff-run %s | FileCheck %s --match-full-lines
// CHECK:      2
// CHECK-NEXT: 1

func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %a = memref.alloc() : memref<4xindex>
  %b = memref.alloc() : memref<4xindex>
  gpu.launch blocks(%x, %y, %z) in (%gx = %c2, %gy = %c1, %gz = %c1) threads(%t, %u, %v) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %n = gpu.grid_dim x
    memref.store %n, %a[%x] : memref<4xindex>
    gpu.terminator
  } {tuff.unshared_buffers}
  gpu.launch blocks(%x, %y, %z) in (%gx = %c2, %gy = %c1, %gz = %c1) threads(%t, %u, %v) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %n = gpu.block_id x
    memref.store %n, %b[%x] : memref<4xindex>
    gpu.terminator
  } {tuff.unshared_buffers}
  %p = memref.load %a[%c1] : memref<4xindex>
  %q = memref.load %b[%c1] : memref<4xindex>
  vector.print %p : index
  vector.print %q : index
  return
}
