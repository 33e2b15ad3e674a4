// Sums of i4 wrap at each step, on the host and across a workgroup.

memref.global "private" @x : memref<4xi4> = dense<[7, -3, -8, 6]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %zero = arith.constant 0 : i4
  %x = memref.get_global @x : memref<4xi4>
  %sum = scf.for %i = %c0 to %c4 step %c1 iter_args(%so_far = %zero) -> i4 {
    %v = memref.load %x[%i] : memref<4xi4>
    %next = arith.addi %so_far, %v : i4
    scf.yield %next : i4
  }
  %wide = arith.extui %sum : i4 to i32
  vector.print %wide : i32

  %out = memref.alloc() : memref<i4>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %v = memref.load %x[%tx] : memref<4xi4>
    %total = gpu.all_reduce add %v uniform {} : (i4) -> i4
    %is_first = arith.cmpi eq, %tx, %c0 : index
    scf.if %is_first {
      memref.store %total, %out[] : memref<i4>
    }
    gpu.terminator
  }
  %total = memref.load %out[] : memref<i4>
  vector.print %total : i4
  return
}
