// A cluster of 16 lanes.

memref.global "private" @x : memref<32xi32> = dense<1>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c32 = arith.constant 32 : index
  %x = memref.get_global @x : memref<32xi32>
  %out = memref.alloc() : memref<32xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) {
    %v = memref.load %x[%tx] : memref<32xi32>
    %sum = gpu.subgroup_reduce add %v cluster(size = 16) : (i32) -> i32
    memref.store %sum, %out[%tx] : memref<32xi32>
    gpu.terminator
  }
  %first = memref.load %out[%c0] : memref<32xi32>
  vector.print %first : i32
  return
}
