// Elements that share a word, stored by different threads and by the host, through views.
memref.global "private" @table : memref<3x7xi4> = dense<[[1, -2, 3, -4, 5, -6, 7],
    [-8, 0, -1, 2, -3, 4, -5], [6, -7, 1, 1, 2, 2, 3]]>
memref.global "private" @ones : memref<37xi2> = dense<1>

func.func @threads(%n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c7 = arith.constant 7 : index
  %table = memref.get_global @table : memref<3x7xi4>
  %turned = memref.alloc(%n) : memref<?x3xi4>
  %view = memref.transpose %turned (i, j) -> (j, i) : memref<?x3xi4> to memref<3x?xi4, strided<[1, 3]>>
  gpu.launch blocks(%i, %by, %bz) in (%gx = %c3, %gy = %c1, %gz = %c1)
             threads(%j, %ty, %tz) in (%sx = %c7, %sy = %c1, %sz = %c1) {
    %x = memref.load %table[%i, %j] : memref<3x7xi4>
    %y = arith.muli %x, %x : i4
    %z = arith.addi %x, %y : i4
    memref.store %z, %view[%i, %j] : memref<3x?xi4, strided<[1, 3]>>
    gpu.terminator
  }
  %five = arith.constant 5 : i4
  memref.store %five, %turned[%c3, %c1] : memref<?x3xi4>
  %rows = memref.dim %turned, %c0 : memref<?x3xi4>
  scf.for %j = %c0 to %rows step %c1 {
    scf.for %i = %c0 to %c3 step %c1 {
      %x = memref.load %turned[%j, %i] : memref<?x3xi4>
      %wide = arith.extsi %x : i4 to i32
      vector.print %wide : i32
    }
  }
  memref.dealloc %turned : memref<?x3xi4>
  return
}

func.func @pairs() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c11 = arith.constant 11 : index
  %c37 = arith.constant 37 : index
  %ones = memref.get_global @ones : memref<37xi2>
  %part = memref.subview %ones[3] [11] [3] : memref<37xi2> to memref<11xi2, strided<[3], offset: 3>>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%i, %ty, %tz) in (%sx = %c11, %sy = %c1, %sz = %c1) {
    %x = arith.index_cast %i : index to i2
    memref.store %x, %part[%i] : memref<11xi2, strided<[3], offset: 3>>
    gpu.terminator
  }
  scf.for %i = %c0 to %c37 step %c1 {
    %x = memref.load %ones[%i] : memref<37xi2>
    %wide = arith.extui %x : i2 to i32
    vector.print %wide : i32
  }
  return
}

func.func @main() {
  %c7 = arith.constant 7 : index
  func.call @threads(%c7) : (index) -> ()
  func.call @pairs() : () -> ()
  return
}
