// A loop of integer hashing and stores. It prints the seconds that the loop took, and a checksum.
func.func private @rtclock() -> f64
func.func private @printF64(f64)
func.func private @printI64(i64)
func.func private @printNewline()

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %mask = arith.constant 65535 : index
  %count = arith.constant 30000000 : index
  %shift = arith.constant 15 : i32
  %factor = arith.constant 747796405 : i32
  %seed = arith.constant 1 : i32
  %table = memref.alloc() : memref<65536xi32>
  %start = call @rtclock() : () -> f64
  %last = scf.for %i = %c0 to %count step %c1 iter_args(%h = %seed) -> i32 {
    %key = arith.index_cast %i : index to i32
    %mixed = arith.xori %h, %key : i32
    %product = arith.muli %mixed, %factor : i32
    %high = arith.shrui %product, %shift : i32
    %next = arith.xori %product, %high : i32
    %slot = arith.andi %i, %mask : index
    memref.store %next, %table[%slot] : memref<65536xi32>
    scf.yield %next : i32
  }
  %end = call @rtclock() : () -> f64
  %seconds = arith.subf %end, %start : f64
  call @printF64(%seconds) : (f64) -> ()
  call @printNewline() : () -> ()
  %chosen = arith.index_castui %last : i32 to index
  %place = arith.andi %chosen, %mask : index
  %sample = memref.load %table[%place] : memref<65536xi32>
  %checksum = arith.extui %sample : i32 to i64
  call @printI64(%checksum) : (i64) -> ()
  call @printNewline() : () -> ()
  memref.dealloc %table : memref<65536xi32>
  return
}
