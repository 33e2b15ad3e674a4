// Code written for warps of 32 lanes runs where subgroups are smaller. Each warp sums a row of its
// own length, and only some warps have a row.
// RUN: tuff-run %s | FileCheck %s
// RUN: tuff-run %s --check | FileCheck %s
// RUN: tuff-run %s --target=vulkan1.1 | FileCheck %s
// RUN: tuff-opt %s --target=vulkan1.1 --assign-bindings | tuff-run - | FileCheck %s
// CHECK: ( 0, 1520, 5088, 10704, 18368 )
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %c32 = arith.constant 32 : index
  %c256 = arith.constant 256 : index
  %out = memref.alloc() : memref<5xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%t, %ty, %tz) in (%sx = %c256, %sy = %c1, %sz = %c1) {
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %width = arith.constant 32 : i32
    %number = arith.index_cast %t : index to i32
    %warp = arith.divui %t, %c32 : index
    %has_row = arith.cmpi ult, %warp, %c5 : index
    scf.if %has_row {
      %total = scf.for %round = %c0 to %warp step %c1 iter_args(%so_far = %zero) -> i32 {
        %sum, %last = scf.while (%x = %number, %mask = %one) : (i32, i32) -> (i32, i32) {
          %goes_on = arith.cmpi ult, %mask, %width : i32
          scf.condition(%goes_on) %x, %mask : i32, i32
        } do {
        ^bb0(%x: i32, %mask: i32):
          %other, %valid = gpu.shuffle xor %x, %mask, %width : i32
          %both = arith.addi %x, %other : i32
          %next = arith.shli %mask, %one : i32
          scf.yield %both, %next : i32, i32
        }
        %more = arith.addi %so_far, %sum : i32
        scf.yield %more : i32
      }
      %lane = arith.remui %t, %c32 : index
      %leads = arith.cmpi eq, %lane, %c0 : index
      scf.if %leads {
        memref.store %total, %out[%warp] : memref<5xi32>
      }
    }
    gpu.terminator
  }
  %all = vector.load %out[%c0] : memref<5xi32>, vector<5xi32>
  vector.print %all : vector<5xi32>
  return
}
