// If the word that carries the flag is 0 or 1, NVIDIA's compiler tests a register that nothing has
// set. The first loop only leaves a number in that register.

// RUN: tuff-run %s --target=native,+index64 -O0 | FileCheck %s
// RUN: tuff-opt %s -O0 --target=default,-losesLoopResults --vulkan-pipeline=until=workarounds \
// RUN:   | FileCheck %s --check-prefix=WORD
// CHECK: {{^}}2

// WORD:      arith.cmpi sge
// WORD:      gpu.grid_dim x
// WORD:      gpu.grid_dim x
// WORD-NEXT: [[SIZE:%[0-9]+]] = arith.index_castui
// WORD-NEXT: [[WORD:%[0-9]+]] = arith.select %{{[0-9]+}}, [[SIZE]], %c0_i32
// WORD-NEXT: scf.while (%{{arg[0-9]+}} = [[WORD]],

func.func @count(%out: memref<i32>, %rows: memref<3xf32>, %x: index) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %false = arith.constant false
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %three = arith.constant 3 : i32
    scf.while : () -> () {
      scf.condition(%false)
    } do {
      %c3 = arith.constant 3 : index
      %row = arith.remui %x, %c3 : index
      %half = arith.constant 0.5 : f32
      memref.store %half, %rows[%row] : memref<3xf32>
      scf.yield
    }
    %limit = arith.constant 4294967294 : index
    %is_large = arith.cmpi sge, %x, %limit : index
    %last:2 = scf.while (%flag = %is_large, %left = %three) : (i1, i32) -> (i1, i32) {
      %has_more = arith.cmpi sgt, %left, %zero : i32
      %either = arith.ori %is_large, %flag : i1
      %goes_on = arith.andi %has_more, %either : i1
      %fewer = arith.subi %left, %one : i32
      scf.condition(%goes_on) %is_large, %fewer : i1, i32
    } do {
    ^bb0(%flag: i1, %left: i32):
      scf.yield %is_large, %left : i1, i32
    }
    memref.store %last#1, %out[] : memref<i32>
    gpu.terminator
  }
  return
}

func.func @main() {
  %out = memref.alloc() : memref<i32>
  %rows = memref.alloc() : memref<3xf32>
  %x = arith.constant -4294967296 : index
  call @count(%out, %rows, %x) : (memref<i32>, memref<3xf32>, index) -> ()
  %left = memref.load %out[] : memref<i32>
  vector.print %left : i32
  return
}
