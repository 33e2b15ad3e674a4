// A launch beyond a kernel's limits is refused, and runs with +index64.
// RUN: tuff-run %s --input 1 --input 100 | FileCheck %s
// RUN: not tuff-run %s --input 9000000 --input 100 2>&1 | FileCheck %s --check-prefix=GRID
// RUN: not tuff-run %s --input 1 --input 2000000000 2>&1 | FileCheck %s --check-prefix=INDEX
// RUN: tuff-run %s --input 1 --input 2000000000 --target=native,+index64 | FileCheck %s

// CHECK: {{^7$}}
// GRID: the grid's x size is 9000000, but its 32-bit indices are exact only up to 4194304
// INDEX: is 2000000000, but the kernel's 32-bit indices are exact only for -1073741824 to 1073741823
func.func @main(%groups: index, %n: index) {
  %c1 = arith.constant 1 : index
  %c256 = arith.constant 256 : index
  %out = memref.alloca() : memref<i32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %groups, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c256, %sy = %c1, %sz = %c1) {
    %i = gpu.global_id x
    %step = arith.constant 1000000 : index
    %is_first = arith.cmpi ult, %tx, %c1 : index
    scf.for %k = %i to %n step %step {
      scf.if %is_first {
        %seven = arith.constant 7 : i32
        memref.store %seven, %out[] : memref<i32>
      }
    }
    gpu.terminator
  }
  %result = memref.load %out[] : memref<i32>
  vector.print %result : i32
  return
}
