// Narrow lanes that are stored and loaded again, and unsigned ones that pass through a branch.
memref.global "private" @bytes : memref<8xi8> = dense<[0, 1, 2, 3, 4, 5, 6, 7]>
memref.global "private" @pixels : memref<8xui8> = dense<[1, 127, 128, 250, 255, 0, 200, 100]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %bytes = memref.get_global @bytes : memref<8xi8>
  %pixels = memref.get_global @pixels : memref<8xui8>
  %wide = memref.alloc() : memref<2xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c2, %sy = %c1, %sz = %c1) {
    %at = arith.muli %tx, %c4 : index
    %a = vector.load %bytes[%at] : memref<8xi8>, vector<4xi8>
    %twice = arith.addi %a, %a : vector<4xi8>
    vector.store %twice, %bytes[%at] : memref<8xi8>, vector<4xi8>
    %stored = vector.load %bytes[%at] : memref<8xi8>, vector<4xi8>
    %product = arith.muli %stored, %a : vector<4xi8>
    vector.store %product, %bytes[%at] : memref<8xi8>, vector<4xi8>

    %is_first = arith.cmpi eq, %tx, %c0 : index
    %pixel = scf.if %is_first -> ui8 {
      %four = vector.load %pixels[%at] : memref<8xui8>, vector<4xui8>
      %last = vector.extract %four[3] : ui8 from vector<4xui8>
      scf.yield %last : ui8
    } else {
      %one = memref.load %pixels[%at] : memref<8xui8>
      scf.yield %one : ui8
    }
    %byte = builtin.unrealized_conversion_cast %pixel : ui8 to i8
    %word = arith.extui %byte : i8 to i32
    memref.store %word, %wide[%tx] : memref<2xi32>
    gpu.terminator
  }
  %all = vector.load %bytes[%c0] : memref<8xi8>, vector<8xi8>
  vector.print %all : vector<8xi8>
  %both = vector.load %wide[%c0] : memref<2xi32>, vector<2xi32>
  vector.print %both : vector<2xi32>
  return
}
