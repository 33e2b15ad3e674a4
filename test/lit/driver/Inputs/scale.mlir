func.func @scale(%x: memref<?xf32>, %factor: f32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?xf32>
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %old = memref.load %x[%i] : memref<?xf32>
    %new = arith.mulf %old, %factor : f32
    memref.store %new, %x[%i] : memref<?xf32>
  }
  return
}

func.func @"\22*/??/"() -> i32 {
  %one = arith.constant 1 : i32
  return %one : i32
}
