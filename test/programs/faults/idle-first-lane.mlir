// All threads that load choose the same buffer, but the first thread is not among them. Then
// it alone loads, and what the others would choose is far outside the array.

memref.global "private" @a : memref<1xi32> = dense<10>
memref.global "private" @b : memref<1xi32> = dense<20>
memref.global "private" @c : memref<1xi32> = dense<30>
memref.global "private" @count : memref<1xi32> = dense<3>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %zero = arith.constant 0 : i32
  %a = memref.get_global @a : memref<1xi32>
  %b = memref.get_global @b : memref<1xi32>
  %c = memref.get_global @c : memref<1xi32>
  %count = memref.get_global @count : memref<1xi32>
  %table = memref.alloca() : memref<3xmemref<1xi32>>
  memref.store %a, %table[%c0] : memref<3xmemref<1xi32>>
  memref.store %b, %table[%c1] : memref<3xmemref<1xi32>>
  memref.store %c, %table[%c2] : memref<3xmemref<1xi32>>
  %out = memref.alloc() : memref<4xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %word = memref.load %count[%c0] : memref<1xi32>
    %end = arith.index_cast %word : i32 to index
    %is_busy = arith.cmpi ne, %tx, %c0 : index
    %total = scf.if %is_busy -> i32 {
      %sum = scf.for %i = %c0 to %end step %c1 iter_args(%so_far = %zero) -> i32 {
        %buffer = memref.load %table[%i] : memref<3xmemref<1xi32>>
        %term = memref.load %buffer[%c0] : memref<1xi32>
        %next = arith.addi %so_far, %term : i32
        scf.yield %next : i32
      }
      scf.yield %sum : i32
    } else {
      %far = arith.constant 10000019 : index
      %choice = arith.muli %tx, %far : index
      %buffer = memref.load %table[%choice] : memref<3xmemref<1xi32>>
      %term = memref.load %buffer[%c0] : memref<1xi32>
      scf.yield %term : i32
    }
    memref.store %total, %out[%tx] : memref<4xi32>
    gpu.terminator
  }
  %all = vector.load %out[%c0] : memref<4xi32>, vector<4xi32>
  vector.print %all : vector<4xi32>
  return
}
