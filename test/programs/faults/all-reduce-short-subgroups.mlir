// gpu.all_reduce in a workgroup whose last subgroup is not full.

memref.global "private" @x : memref<100xi32> = dense<1>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c100 = arith.constant 100 : index
  %x = memref.get_global @x : memref<100xi32>
  %out = memref.alloc() : memref<1xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c100, %sy = %c1, %sz = %c1) {
    %v = memref.load %x[%tx] : memref<100xi32>
    %sum = gpu.all_reduce add %v uniform {} : (i32) -> i32
    %is_first = arith.cmpi eq, %tx, %c0 : index
    scf.if %is_first {
      memref.store %sum, %out[%c0] : memref<1xi32>
    }
    gpu.terminator
  }
  %out_all = vector.load %out[%c0] : memref<1xi32>, vector<1xi32>
  vector.print %out_all : vector<1xi32>
  return
}
