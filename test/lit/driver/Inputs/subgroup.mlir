// Counts 64 threads, a subgroup at a time.
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c64 = arith.constant 64 : index
  %count = memref.alloc() : memref<i32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
    %one = arith.constant 1 : i32
    %lanes = gpu.subgroup_reduce add %one : (i32) -> i32
    %lane = gpu.lane_id
    %is_first = arith.cmpi eq, %lane, %c0 : index
    scf.if %is_first {
      memref.atomic_rmw addi %lanes, %count[] : (i32, memref<i32>) -> i32
    }
    gpu.terminator
  }
  %total = memref.load %count[] : memref<i32>
  vector.print %total : i32
  return
}
