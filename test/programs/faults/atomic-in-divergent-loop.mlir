// An ordered atomic in a loop that threads leave at different steps.

memref.global "private" @turns : memref<16xindex> = dense<
    [1, 2, 3, 4, 5, 6, 7, 8, 1, 0, 1, 0, 1, 0, 1, 0]>
memref.global "private" @counters : memref<16xi32> = dense<0>
memref.global "private" @sums : memref<16xi32> = dense<100>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %turns = memref.get_global @turns : memref<16xindex>
  %counters = memref.get_global @counters : memref<16xi32>
  %sums = memref.get_global @sums : memref<16xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c16, %sy = %c1, %sz = %c1) {
    %one = arith.constant 1 : i32
    %n = memref.load %turns[%tx] : memref<16xindex>
    scf.for %i = %c0 to %n step %c1 {
      %ticket = memref.atomic_rmw addi %one, %counters[%tx] : (i32, memref<16xi32>) -> i32
      %sum = memref.load %sums[%tx] : memref<16xi32>
      %next = arith.addi %sum, %ticket : i32
      memref.store %next, %sums[%tx] : memref<16xi32>
    }
    gpu.terminator
  }
  %counters_all = vector.load %counters[%c0] : memref<16xi32>, vector<16xi32>
  vector.print %counters_all : vector<16xi32>
  %sums_all = vector.load %sums[%c0] : memref<16xi32>, vector<16xi32>
  vector.print %sums_all : vector<16xi32>
  return
}
