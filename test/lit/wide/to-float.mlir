// RUN: tuff-run %s --target=vulkan1.0,+shaderFloat64 | FileCheck %s --match-full-lines

// An f64 that is made of an emulated i64 is joined, although only arithmetic uses it.
func.func @main() {
  %c1 = arith.constant 1 : index
  %exponent = arith.constant 1025 : i32
  %in = memref.alloc() : memref<i32>
  %out = memref.alloc() : memref<f64>
  memref.store %exponent, %in[] : memref<i32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %c52 = arith.constant 52 : i64
    %narrow = memref.load %in[] : memref<i32>
    %wide = arith.extsi %narrow : i32 to i64
    %bits = arith.shli %wide, %c52 : i64
    %power = arith.bitcast %bits : i64 to f64
    %twice = arith.addf %power, %power : f64
    memref.store %twice, %out[] : memref<f64>
    gpu.terminator
  }
  %result = memref.load %out[] : memref<f64>
  // CHECK: 8
  vector.print %result : f64
  memref.dealloc %in : memref<i32>
  memref.dealloc %out : memref<f64>
  return
}
