// RUN: not tuff-run %s --target=vulkan1.1 2>&1 | FileCheck %s --check-prefix=REFUSED
// RUN: tuff-run %s --target=vulkan1.1 --demote-f64 | FileCheck %s
// RUN: tuff-run %s --target=vulkan1.1,+shaderInt64 --demote-f64 -O0 | FileCheck %s
// RUN: tuff-run %s --demote-f64 | FileCheck %s --check-prefix=NATIVE
// RUN: tuff-run %s | FileCheck %s --check-prefix=EXACT

// In f32, 2^24 + 1 is 2^24. The subnormal 2^-140 goes to f32 and back whole, unless a
// device that has f64 flushes it.
// REFUSED: error: {{.*}} needs shaderFloat64
// CHECK: ( 16777216, 10, 16777216, 1 )
// NATIVE: ( 16777216, 10, 16777216,
// EXACT: ( 16777219, 10, 16777219, 1 )
memref.global "private" @x : memref<4xf64> = dense<[16777216.0, 7.0, 0.0, 0x3730000000000000]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %x = memref.get_global @x : memref<4xf64>
  %size = memref.load %x[%c1] : memref<4xf64>
  %seven = arith.fptosi %size : f64 to i32
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%i, %ty, %tz) in (%sx = %c2, %sy = %c1, %sz = %c1) {
    %four = arith.constant 4 : i32
    %step = arith.constant 1 : i32
    %one = arith.divf %size, %size : f64
    %first = memref.load %x[%i] : memref<4xf64>
    %sum = scf.for %k = %four to %seven step %step iter_args(%so_far = %first) -> f64 : i32 {
      %next = arith.addf %so_far, %one : f64
      scf.yield %next : f64
    }
    memref.store %sum, %x[%i] : memref<4xf64>
    %most = gpu.all_reduce maximumf %sum {} : (f64) -> f64
    %is_first = arith.cmpi eq, %i, %c0 : index
    scf.if %is_first {
      %c3 = arith.constant 3 : index
      %tiny = memref.load %x[%c3] : memref<4xf64>
      %kept = arith.select %is_first, %tiny, %most : f64
      memref.store %most, %x[%c2] : memref<4xf64>
      memref.store %kept, %x[%c3] : memref<4xf64>
    }
    gpu.terminator
  }
  %all = vector.load %x[%c0] : memref<4xf64>, vector<4xf64>
  %scales = arith.constant dense<[1.0, 1.0, 1.0, 0x48B0000000000000]> : vector<4xf64>
  %scaled = arith.mulf %all, %scales : vector<4xf64>
  %whole = arith.fptosi %scaled : vector<4xf64> to vector<4xi32>
  vector.print %whole : vector<4xi32>
  return
}
