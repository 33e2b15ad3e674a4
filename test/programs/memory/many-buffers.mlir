// More buffers than the least device can bind, of every kind of layout, and with three written.
!column = memref<?xi32, strided<[?], offset: ?>>

memref.global "private" @words : memref<4xi32> = dense<[1, 2, 3, 4]>
memref.global "private" @bytes : memref<4xi8> = dense<[10, 20, 30, 40]>
memref.global "private" @one : memref<i32> = dense<100>
memref.global "private" @matrix : memref<4x2xi32> = dense<[[0, 1000], [0, 2000], [0, 3000], [0, 4000]]>
memref.global "private" @backwards : memref<4xi32> = dense<[40000, 30000, 20000, 10000]>
memref.global "private" @partly : memref<6xi16> = dense<-1>
memref.global "private" @total : memref<i32> = dense<5>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %back = arith.constant -1 : index
  %words = memref.get_global @words : memref<4xi32>
  %bytes = memref.get_global @bytes : memref<4xi8>
  %one = memref.get_global @one : memref<i32>
  %matrix = memref.get_global @matrix : memref<4x2xi32>
  %backwards = memref.get_global @backwards : memref<4xi32>
  %partly = memref.get_global @partly : memref<6xi16>
  %total = memref.get_global @total : memref<i32>
  %column = memref.subview %matrix[0, %c1] [%c4, 1] [%c1, 1] : memref<4x2xi32> to !column
  %forwards = memref.reinterpret_cast %backwards to offset: [%c3], sizes: [%c4], strides: [%back] : memref<4xi32> to !column
  %sums = memref.alloc(%c4) : memref<?xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %a = memref.load %words[%tx] : memref<4xi32>
    %byte = memref.load %bytes[%tx] : memref<4xi8>
    %b = arith.extsi %byte : i8 to i32
    %c = memref.load %one[] : memref<i32>
    %d = memref.load %column[%tx] : !column
    %e = memref.load %forwards[%tx] : !column
    %ab = arith.addi %a, %b : i32
    %cd = arith.addi %c, %d : i32
    %abcd = arith.addi %ab, %cd : i32
    %sum = arith.addi %abcd, %e : i32
    memref.store %sum, %sums[%tx] : memref<?xi32>
    %short = arith.trunci %ab : i32 to i16
    memref.store %short, %partly[%tx] : memref<6xi16>
    %old = memref.atomic_rmw addi %a, %total[] : (i32, memref<i32>) -> i32
    gpu.terminator
  }
  %all = vector.load %sums[%c0] : memref<?xi32>, vector<4xi32>
  vector.print %all : vector<4xi32>
  %shorts = vector.load %partly[%c0] : memref<6xi16>, vector<6xi16>
  vector.print %shorts : vector<6xi16>
  %count = memref.load %total[] : memref<i32>
  vector.print %count : i32
  memref.dealloc %sums : memref<?xi32>
  return
}
