// RUN: tuff-run %s --check | FileCheck %s

!rows = memref<2x4xi32, strided<[-4, 1], offset: 4>>
!any = memref<2x4xi32, strided<[?, 1], offset: ?>>

memref.global "private" constant @numbers : memref<8xi32> = dense<[0, 1, 2, 3, 4, 5, 6, 7]>
memref.global "private" @bytes : memref<4xui8> = dense<[1, 2, 0, 255]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %numbers = memref.get_global @numbers : memref<8xi32>
  %bytes = memref.get_global @bytes : memref<4xui8>
  %out = memref.alloc() : memref<3x4xi32>
  %rows = memref.reinterpret_cast %numbers to offset: [4], sizes: [2, 4], strides: [-4, 1]
      : memref<8xi32> to !rows
  %any = memref.cast %rows : !rows to !any
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %mask = vector.constant_mask [3] : vector<4xi1>
    %nines = arith.constant dense<9> : vector<4xi32>
    %offsets = arith.constant dense<[5, -1, 0, 0]> : vector<4xi32>

    // Rows that lie before a memref's first element.
    // CHECK: ( ( 1, 2, 3, 9 ), ( 6, 0, 1, 9 ),
    %masked = vector.maskedload %rows[%c1, %c1], %mask, %nines
        : !rows, vector<4xi1>, vector<4xi32> into vector<4xi32>
    vector.store %masked, %out[%c0, %c0] : memref<3x4xi32>, vector<4xi32>
    %gathered = vector.gather %any[%c1, %c1][%offsets], %mask, %nines
        : !any, vector<4xi32>, vector<4xi1>, vector<4xi32> into vector<4xi32>
    vector.store %gathered, %out[%c1, %c0] : memref<3x4xi32>, vector<4xi32>

    // Lanes that have a sign, which arith does not take.
    // CHECK-SAME: ( 513, -256, 513, -256 ) )
    %unsigned = vector.load %bytes[%c0] : memref<4xui8>, vector<4xui8>
    %halves = vector.bitcast %unsigned : vector<4xui8> to vector<2xi16>
    %words = arith.extsi %halves : vector<2xi16> to vector<2xi32>
    vector.store %words, %out[%c2, %c0] : memref<3x4xi32>, vector<2xi32>
    vector.store %words, %out[%c2, %c2] : memref<3x4xi32>, vector<2xi32>
    gpu.terminator
  }
  %all = vector.load %out[%c0, %c0] : memref<3x4xi32>, vector<3x4xi32>
  vector.print %all : vector<3x4xi32>
  memref.dealloc %out : memref<3x4xi32>
  return
}
