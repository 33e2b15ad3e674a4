// A float is computed, broadcast from the first active lane, and computed with again.

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %out = memref.alloc() : memref<4xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %next = arith.addi %tx, %c1 : index
    %whole = arith.index_cast %next : index to i32
    %own = arith.sitofp %whole : i32 to f32
    %first = gpu.subgroup_broadcast %own, first_active_lane : f32
    %scale = arith.constant 16.0 : f32
    %scaled = arith.mulf %first, %scale : f32
    %result = arith.fptosi %scaled : f32 to i32
    memref.store %result, %out[%tx] : memref<4xi32>
    gpu.terminator
  }
  %all = vector.load %out[%c0] : memref<4xi32>, vector<4xi32>
  vector.print %all : vector<4xi32>
  return
}
