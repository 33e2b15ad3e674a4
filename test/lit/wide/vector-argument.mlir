// RUN: tuff-run %s --target=vulkan1.0 | FileCheck %s --match-full-lines

// The lanes of a vector of indices keep all their bits on the way to a kernel.
memref.global "private" @numbers : memref<2xindex> = dense<[30064771072, -1]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %numbers = memref.get_global @numbers : memref<2xindex>
  %given = vector.load %numbers[%c0] : memref<2xindex>, vector<2xindex>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %word = arith.constant dense<32> : vector<2xindex>
    %high = arith.shrui %given, %word : vector<2xindex>
    vector.store %high, %numbers[%c0] : memref<2xindex>, vector<2xindex>
    gpu.terminator
  }
  %result = vector.load %numbers[%c0] : memref<2xindex>, vector<2xindex>
  // CHECK: ( 7, 4294967295 )
  vector.print %result : vector<2xindex>
  return
}
