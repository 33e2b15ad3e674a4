// A workgroup publishes data by stores, a barrier and an atomic flag.

memref.global "private" @x : memref<8xi32> = dense<[1, 2, 3, 4, 5, 6, 7, 8]>
memref.global "private" @flag : memref<1xi32> = dense<0>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %x = memref.get_global @x : memref<8xi32>
  %data = memref.alloc() : memref<8xi32>
  %flag = memref.get_global @flag : memref<1xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    %v = memref.load %x[%tx] : memref<8xi32>
    memref.store %v, %data[%tx] : memref<8xi32>
    gpu.barrier
    %is_first = arith.cmpi eq, %tx, %c0 : index
    scf.if %is_first {
      %one = arith.constant 1 : i32
      %old = memref.atomic_rmw addi %one, %flag[%c0] : (i32, memref<1xi32>) -> i32
    }
    gpu.terminator
  }
  %data_all = vector.load %data[%c0] : memref<8xi32>, vector<8xi32>
  vector.print %data_all : vector<8xi32>
  %flag_all = vector.load %flag[%c0] : memref<1xi32>, vector<1xi32>
  vector.print %flag_all : vector<1xi32>
  return
}
