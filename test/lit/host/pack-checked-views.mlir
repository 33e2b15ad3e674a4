// The check of a cast takes a binding for its message, so four buffers are one too many.
// RUN: tuff-run %s --target=vulkan1.1,maxPerStageDescriptorStorageBuffers=4 | FileCheck %s
// CHECK: 6

func.func @filled(%n: index, %x: i32) -> memref<?xi32> {
  %m = memref.alloc(%n) : memref<?xi32>
  affine.for %i = 0 to %n {
    memref.store %x, %m[%i] : memref<?xi32>
  }
  return %m : memref<?xi32>
}

func.func @main() {
  %c1 = arith.constant 1 : index
  %two = arith.constant 2 : i32
  %a = call @filled(%c1, %two) : (index, i32) -> memref<?xi32>
  %b = call @filled(%c1, %two) : (index, i32) -> memref<?xi32>
  %c = call @filled(%c1, %two) : (index, i32) -> memref<?xi32>
  %d = call @filled(%c1, %two) : (index, i32) -> memref<?xi32>
  gpu.launch blocks(%x, %y, %z) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%i, %j, %k) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %one = memref.cast %a : memref<?xi32> to memref<1xi32>
    %0 = memref.load %one[%i] : memref<1xi32>
    %1 = memref.load %b[%i] : memref<?xi32>
    %2 = memref.load %c[%i] : memref<?xi32>
    %3 = arith.addi %0, %1 : i32
    %4 = arith.addi %3, %2 : i32
    memref.store %4, %d[%i] : memref<?xi32>
    gpu.terminator
  }
  %sum = affine.load %d[0] : memref<?xi32>
  vector.print %sum : i32
  return
}
