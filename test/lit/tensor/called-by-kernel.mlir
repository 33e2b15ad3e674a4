// A function that a kernel calls runs its linalg ops in the thread, though the host calls it too.
// RUN: tuff-run %s --require-device | FileCheck %s --match-full-lines
// CHECK:      -2
// CHECK-NEXT: 2

func.func private @negate(%m: memref<4xf32>, %n: memref<4xf32>) {
  linalg.negf ins(%m : memref<4xf32>) outs(%n : memref<4xf32>)
  return
}
func.func private @second_negated(%m: memref<4xf32>) -> f32 {
  %c1 = arith.constant 1 : index
  %own = memref.alloca() : memref<4xf32>
  call @negate(%m, %own) : (memref<4xf32>, memref<4xf32>) -> ()
  %x = memref.load %own[%c1] : memref<4xf32>
  return %x : f32
}
func.func @main() {
  %c1 = arith.constant 1 : index
  %two = arith.constant 2.0 : f32
  %a = memref.alloc() : memref<4xf32>
  linalg.fill ins(%two : f32) outs(%a : memref<4xf32>)
  gpu.launch blocks(%x, %y, %z) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%t, %u, %v) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %r = func.call @second_negated(%a) : (memref<4xf32>) -> f32
    memref.store %r, %a[%c1] : memref<4xf32>
    gpu.terminator
  }
  %p = memref.load %a[%c1] : memref<4xf32>
  vector.print %p : f32
  %q = call @second_negated(%a) : (memref<4xf32>) -> f32
  vector.print %q : f32
  memref.dealloc %a : memref<4xf32>
  return
}
