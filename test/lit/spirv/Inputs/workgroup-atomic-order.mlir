// The thread that takes the last ticket sees the stores of all the others.

!shared = memref<8xi32, #gpu.address_space<workgroup>>

memref.global "private" @x : memref<8xi32> = dense<[1, 2, 3, 4, 5, 6, 7, 8]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %x = memref.get_global @x : memref<8xi32>
  %out = memref.alloc() : memref<1xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1)
             workgroup(%slots: !shared, %counter: !shared) {
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %last = arith.constant 7 : i32
    memref.store %zero, %counter[%tx] : !shared
    gpu.barrier
    %v = memref.load %x[%tx] : memref<8xi32>
    memref.store %v, %slots[%tx] : !shared
    %ticket = memref.atomic_rmw addi %one, %counter[%c0] : (i32, !shared) -> i32
    %is_last = arith.cmpi eq, %ticket, %last : i32
    scf.if %is_last {
      %all = vector.load %slots[%c0] : !shared, vector<8xi32>
      %sum = vector.reduction <add>, %all : vector<8xi32> into i32
      memref.store %sum, %out[%c0] : memref<1xi32>
    }
    gpu.terminator
  }
  %out_all = vector.load %out[%c0] : memref<1xi32>, vector<1xi32>
  vector.print %out_all : vector<1xi32>
  return
}
