// Host and kernel share a global in any space that is not a workgroup's or a thread's.

!counts = memref<2xi32, #spirv.storage_class<Uniform>>

memref.global "private" @counts : !counts = dense<[5, 6]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %nine = arith.constant 9 : i32
  %counts = memref.get_global @counts : !counts
  memref.store %nine, %counts[%c0] : !counts
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %same = memref.get_global @counts : !counts
    %first = memref.load %same[%c0] : !counts
    memref.store %first, %same[%c1] : !counts
    gpu.terminator
  }
  %second = memref.load %counts[%c1] : !counts
  vector.print %second : i32
  return
}
