// Affine arithmetic on operands from -9 to 8, in a kernel and on the host: it rounds down or up,
// never towards zero, and a remainder is never negative.
module attributes {gpu.container_module} {
  func.func private @printMemrefI32(memref<*xi32>)

  func.func @row(%x: index, %n: index) -> vector<12xi32> {
    %a = affine.apply affine_map<(d0) -> (d0 floordiv 4)>(%x)
    %b = affine.apply affine_map<(d0) -> (d0 ceildiv 4)>(%x)
    %c = affine.apply affine_map<(d0) -> (d0 mod 4)>(%x)
    %d = affine.apply affine_map<(d0)[s0] -> (d0 floordiv s0)>(%x)[%n]
    %e = affine.apply affine_map<(d0)[s0] -> (d0 ceildiv s0)>(%x)[%n]
    %f = affine.apply affine_map<(d0) -> ((3 - d0 * 2) mod 7)>(%x)
    %g:3 = affine.delinearize_index %x into (%n, 2) : index, index, index
    %h = affine.linearize_index [%g#0, %g#1, %g#2] by (%n, 2) : index
    %i = affine.for %k = max affine_map<(d0) -> (d0, -5)>(%x)
        to min affine_map<(d0) -> (d0 + 7, 4)>(%x) step 3 iter_args(%sum = %n) -> index {
      %next = affine.if affine_set<(d0) : (d0 mod 2 == 0, -d0 >= 0)>(%k) -> index {
        affine.yield %sum : index
      } else {
        %more = arith.addi %sum, %k : index
        affine.yield %more : index
      }
      affine.yield %next : index
    }
    %j = affine.parallel (%p, %q) = (max(%x, -3), -2) to (2, min(%x, 1)) step (2, 1)
        reduce ("addi") -> i32 {
      %product = arith.muli %p, %q : index
      %term = arith.index_cast %product : index to i32
      affine.yield %term : i32
    }
    %k = arith.index_cast %j : i32 to index
    %all = vector.from_elements %a, %b, %c, %d, %e, %f, %g#0, %g#1, %g#2, %h, %i, %k
        : vector<12xindex>
    %narrow = arith.index_cast %all : vector<12xindex> to vector<12xi32>
    return %narrow : vector<12xi32>
  }

  func.func @main() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c3 = arith.constant 3 : index
    %c9 = arith.constant 9 : index
    %c18 = arith.constant 18 : index
    %out = memref.alloc() : memref<18x12xi32>
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
        threads(%t, %ty, %tz) in (%sx = %c18, %sy = %c1, %sz = %c1) {
      %x = arith.subi %t, %c9 : index
      %row = func.call @row(%x, %c3) : (index, index) -> vector<12xi32>
      vector.store %row, %out[%t, %c0] : memref<18x12xi32>, vector<12xi32>
      gpu.terminator
    }
    %shown = memref.cast %out : memref<18x12xi32> to memref<*xi32>
    call @printMemrefI32(%shown) : (memref<*xi32>) -> ()

    %minus = arith.constant -7 : index
    %row = call @row(%minus, %c3) : (index, index) -> vector<12xi32>
    vector.print %row : vector<12xi32>
    return
  }
}
