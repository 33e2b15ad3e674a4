// Sums of products of bytes: signed, unsigned and mixed, with two products left over.
func.func @main() {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %bytes = memref.alloc() : memref<5x12xi8>
  %sums = memref.alloc() : memref<4x3xi32>
  affine.for %i = 0 to 5 {
    affine.for %j = 0 to 12 {
      %number = affine.apply affine_map<(i, j) -> (i * 101 + j * 57 + 128)>(%i, %j)
      %byte = arith.index_cast %number : index to i8
      affine.store %byte, %bytes[%i, %j] : memref<5x12xi8>
    }
  }
  %any_bytes = memref.cast %bytes : memref<5x12xi8> to memref<*xi8>
  %any_sums = memref.cast %sums : memref<4x3xi32> to memref<*xi32>
  gpu.host_register %any_bytes : memref<*xi8>
  gpu.host_register %any_sums : memref<*xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %c0 = arith.constant 0 : index
    %start = arith.constant 1000 : i32
    %x = vector.load %bytes[%tx, %c0] : memref<5x12xi8>, vector<10xi8>
    %y = vector.load %bytes[%c4, %c1] : memref<5x12xi8>, vector<10xi8>
    %signed_x = arith.extsi %x : vector<10xi8> to vector<10xi32>
    %signed_y = arith.extsi %y : vector<10xi8> to vector<10xi32>
    %unsigned_x = arith.extui %x : vector<10xi8> to vector<10xi32>
    %unsigned_y = arith.extui %y : vector<10xi8> to vector<10xi32>
    %signed = arith.muli %signed_x, %signed_y : vector<10xi32>
    %unsigned = arith.muli %unsigned_x, %unsigned_y : vector<10xi32>
    %mixed = arith.muli %unsigned_x, %signed_y : vector<10xi32>
    %first = vector.reduction <add>, %signed : vector<10xi32> into i32
    %second = vector.reduction <add>, %unsigned, %start : vector<10xi32> into i32
    %third = vector.reduction <add>, %mixed : vector<10xi32> into i32
    %row = vector.from_elements %first, %second, %third : vector<3xi32>
    vector.store %row, %sums[%tx, %c0] : memref<4x3xi32>, vector<3xi32>
    gpu.terminator
  }
  call @printMemrefI32(%any_sums) : (memref<*xi32>) -> ()
  return
}

func.func private @printMemrefI32(memref<*xi32>)
