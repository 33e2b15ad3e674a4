// Loops of more than 65,535 steps.

memref.global "private" @counts : memref<4xindex> = dense<[10, 65535, 70000, 100000]>
memref.global "private" @ones : memref<4xi32> = dense<[1, 1, 1, 1]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %counts = memref.get_global @counts : memref<4xindex>
  %ones = memref.get_global @ones : memref<4xi32>
  %out = memref.alloc() : memref<4xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %zero = arith.constant 0 : i32
    %n = memref.load %counts[%tx] : memref<4xindex>
    %total = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zero) -> i32 {
      %slot = arith.remui %i, %c4 : index
      %one = memref.load %ones[%slot] : memref<4xi32>
      %next = arith.addi %sum, %one : i32
      scf.yield %next : i32
    }
    memref.store %total, %out[%tx] : memref<4xi32>
    gpu.terminator
  }
  %out_all = vector.load %out[%c0] : memref<4xi32>, vector<4xi32>
  vector.print %out_all : vector<4xi32>
  return
}
