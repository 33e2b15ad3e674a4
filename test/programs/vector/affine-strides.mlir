// affine.vector_load and vector_store on views whose last stride is not known to be 1.
!spaced = memref<2x3xi32, strided<[?, ?], offset: ?>>

func.func @main() {
  %c1 = arith.constant 1 : index
  %data = memref.alloc() : memref<2x6xi32>
  affine.for %i = 0 to 2 {
    affine.for %j = 0 to 6 {
      %place = affine.apply affine_map<(i, j) -> (i * 6 + j)>(%i, %j)
      %number = arith.index_cast %place : index to i32
      affine.store %number, %data[%i, %j] : memref<2x6xi32>
    }
  }
  %odd = memref.subview %data[0, 1] [2, 3] [1, 2]
      : memref<2x6xi32> to memref<2x3xi32, strided<[6, 2], offset: 1>>
  %view = memref.cast %odd : memref<2x3xi32, strided<[6, 2], offset: 1>> to !spaced
  %row = affine.vector_load %view[1, 1] : !spaced, vector<2xi32>
  vector.print %row : vector<2xi32>

  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %right = affine.vector_load %view[0, 1] : !spaced, vector<2x2xi32>
    %squares = arith.muli %right, %right : vector<2x2xi32>
    affine.vector_store %squares, %view[0, 0] : !spaced, vector<2x2xi32>
    gpu.terminator
  }
  %all = affine.vector_load %data[0, 0] : memref<2x6xi32>, vector<2x6xi32>
  vector.print %all : vector<2x6xi32>
  memref.dealloc %data : memref<2x6xi32>
  return
}
