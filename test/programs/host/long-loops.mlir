// Loops long enough to run many iterations at a time: with carried values that depend on each
// other, stores that collide, a store that a later iteration loads, and narrow counters.
func.func @digest(%data: memref<300xi16>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c300 = arith.constant 300 : index
  %zero = arith.constant 0 : i32
  %prime = arith.constant 31 : i32
  %sums:3 = scf.for %i = %c0 to %c300 step %c1 iter_args(%lagged = %zero, %hash = %zero, %factor = %prime) -> (i32, i32, i32) {
    %short = memref.load %data[%i] : memref<300xi16>
    %value = arith.extsi %short : i16 to i32
    %scaled = arith.muli %hash, %factor : i32
    %mixed = arith.xori %value, %lagged : i32
    %next = arith.addi %scaled, %mixed : i32
    scf.yield %hash, %next, %factor : i32, i32, i32
  }
  return %sums#1 : i32
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c299 = arith.constant 299 : index
  %c300 = arith.constant 300 : index
  %three = arith.constant 3 : i16
  %data = memref.alloc() : memref<300xi16>

  // Each iteration's second store is overwritten by the next one's first.
  scf.for %i = %c0 to %c299 step %c1 {
    %value = arith.index_cast %i : index to i16
    %square = arith.muli %value, %value : i16
    %next = arith.addi %i, %c1 : index
    memref.store %square, %data[%i] : memref<300xi16>
    memref.store %three, %data[%next] : memref<300xi16>
  }
  %0 = func.call @digest(%data) : (memref<300xi16>) -> i32
  vector.print %0 : i32

  %later = memref.subview %data[1] [299] [1] : memref<300xi16> to memref<299xi16, strided<[1], offset: 1>>
  scf.for %i = %c0 to %c299 step %c1 {
    %before = memref.load %data[%i] : memref<300xi16>
    %after = arith.addi %before, %three : i16
    memref.store %after, %later[%i] : memref<299xi16, strided<[1], offset: 1>>
  }
  %1 = func.call @digest(%data) : (memref<300xi16>) -> i32
  vector.print %1 : i32

  %total = scf.for %i = %c0 to %c300 step %c2 iter_args(%sum = %three) -> i16 {
    memref.store %sum, %data[%i] : memref<300xi16>
    %next = arith.muli %sum, %three : i16
    scf.yield %next : i16
  }
  %2 = func.call @digest(%data) : (memref<300xi16>) -> i32
  vector.print %total : i16
  vector.print %2 : i32

  %low = arith.constant -120 : i8
  %high = arith.constant 125 : i8
  %one = arith.constant 1 : i8
  %zero = arith.constant 0.0 : f32
  %roots = scf.for %i = %low to %high step %one iter_args(%sum = %zero) -> f32 : i8 {
    %x = arith.sitofp %i : i8 to f32
    %magnitude = math.absf %x : f32
    %root = math.sqrt %magnitude : f32
    %next = arith.addf %sum, %root : f32
    scf.yield %next : f32
  }
  vector.print %roots : f32
  memref.dealloc %data : memref<300xi16>
  return
}
