// ERROR: 7 gpu.launch_func
// The clean-up comes before the launch.
func.func @main() {
  %c1 = arith.constant 1 : index
  %out = gpu.alloc () : memref<index>
  gpu.dealloc %out : memref<index>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    memref.store %tx, %out[] : memref<index>
    gpu.terminator
  }
  return
}
