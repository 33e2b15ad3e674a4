// An array of buffers that are parts of one allocation, read through a view that a branch chose and
// written through the array.
func.func private @printMemrefI32(memref<*xi32>)

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %bytes = memref.alloc() : memref<64xi8>
  %words = memref.view %bytes[%c0][] : memref<64xi8> to memref<16xi32>
  affine.for %i = 0 to 16 {
    %value = arith.index_cast %i : index to i32
    memref.store %value, %words[%i] : memref<16xi32>
  }
  %table = memref.alloc() : memref<2xmemref<?x2xi32>>
  affine.for %t = 0 to 2 {
    %shift = affine.apply affine_map<(t) -> (t * 28 + 4)>(%t)
    %rows = affine.apply affine_map<(t) -> (t + 3)>(%t)
    %part = memref.view %bytes[%shift][%rows] : memref<64xi8> to memref<?x2xi32>
    memref.store %part, %table[%t] : memref<2xmemref<?x2xi32>>
  }
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c2, %sy = %c1, %sz = %c1) {
    %is_first = arith.cmpi eq, %tx, %c0 : index
    %other = scf.if %is_first -> memref<?x2xi32> {
      %buffer = memref.load %table[%c1] : memref<2xmemref<?x2xi32>>
      scf.yield %buffer : memref<?x2xi32>
    } else {
      %buffer = memref.load %table[%c0] : memref<2xmemref<?x2xi32>>
      scf.yield %buffer : memref<?x2xi32>
    }
    %rows = memref.dim %other, %c0 : memref<?x2xi32>
    %last = arith.subi %rows, %c1 : index
    %pair = vector.load %other[%last, %c0] : memref<?x2xi32>, vector<2xi32>
    %squares = arith.muli %pair, %pair : vector<2xi32>
    %own = memref.load %table[%tx] : memref<2xmemref<?x2xi32>>
    vector.store %squares, %own[%c0, %c0] : memref<?x2xi32>, vector<2xi32>
    gpu.terminator
  }
  %words_any = memref.cast %words : memref<16xi32> to memref<*xi32>
  call @printMemrefI32(%words_any) : (memref<*xi32>) -> ()
  return
}
