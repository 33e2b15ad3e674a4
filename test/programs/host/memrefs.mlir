// The memref dialect on the host: views, unranked memrefs, memrefs of vectors and of memrefs,
// resources, realloc, atomics, and allocas in loops and scopes.
memref.global "private" constant @primes : memref<4xi32> = dense_resource<primes>
memref.global "private" @counter : memref<i32> = dense<5>

func.func private @printMemrefI32(memref<*xi32>)

func.func @show(%any: memref<*xi32>) {
  func.call @printMemrefI32(%any) : (memref<*xi32>) -> ()
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c24 = arith.constant 24 : index
  %line = memref.alloc(%c24) : memref<?xi32>
  scf.for %i = %c0 to %c24 step %c1 {
    %value = arith.index_cast %i : index to i32
    memref.store %value, %line[%i] : memref<?xi32>
  }

  %cube = memref.expand_shape %line [[0, 1, 2]] output_shape [%c2, 3, 4] : memref<?xi32> into memref<?x3x4xi32>
  %any_cube = memref.cast %cube : memref<?x3x4xi32> to memref<*xi32>
  func.call @show(%any_cube) : (memref<*xi32>) -> ()
  %rank = memref.rank %any_cube : memref<*xi32>
  %last = memref.dim %any_cube, %c2 : memref<*xi32>
  vector.print %rank : index
  vector.print %last : index

  %slice = memref.subview %cube[%c1, 0, 1] [1, 3, 2] [1, 1, 2]
      : memref<?x3x4xi32> to memref<3x2xi32, strided<[4, 2], offset: ?>>
  %turned = memref.transpose %slice (i, j) -> (j, i)
      : memref<3x2xi32, strided<[4, 2], offset: ?>> to memref<2x3xi32, strided<[2, 4], offset: ?>>
  %any_turned = memref.cast %turned : memref<2x3xi32, strided<[2, 4], offset: ?>> to memref<*xi32>
  func.call @show(%any_turned) : (memref<*xi32>) -> ()
  %packed = memref.alloca() : memref<2x3xi32>
  memref.copy %turned, %packed : memref<2x3xi32, strided<[2, 4], offset: ?>> to memref<2x3xi32>

  %shape = memref.alloca(%c2) : memref<?xindex>
  memref.store %c3, %shape[%c0] : memref<?xindex>
  memref.store %c2, %shape[%c1] : memref<?xindex>
  %reshaped = memref.reshape %packed(%shape) : (memref<2x3xi32>, memref<?xindex>) -> memref<*xi32>
  func.call @show(%reshaped) : (memref<*xi32>) -> ()

  // Backwards, through a negative stride.
  %base, %offset, %size, %stride = memref.extract_strided_metadata %line
      : memref<?xi32> -> memref<i32>, index, index, index
  %reversed = memref.reinterpret_cast %base to offset: [9], sizes: [3], strides: [-4]
      : memref<i32> to memref<3xi32, strided<[-4], offset: 9>>
  %any_reversed = memref.cast %reversed : memref<3xi32, strided<[-4], offset: 9>> to memref<*xi32>
  func.call @show(%any_reversed) : (memref<*xi32>) -> ()

  %bytes = memref.alloc() : memref<16xi8>
  %c8 = arith.constant 8 : index
  %word = memref.view %bytes[%c8][] : memref<16xi8> to memref<i32>
  %pattern = arith.constant 0x04030201 : i32
  memref.store %pattern, %word[] : memref<i32>
  %lanes = vector.load %bytes[%c8] : memref<16xi8>, vector<4xi8>
  vector.print %lanes : vector<4xi8>

  %triples = memref.alloca() : memref<2xvector<2x3xf32>>
  %triple = arith.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : vector<2x3xf32>
  %doubled = arith.addf %triple, %triple : vector<2x3xf32>
  memref.store %triple, %triples[%c1] : memref<2xvector<2x3xf32>>
  memref.store %doubled, %triples[%c0] : memref<2xvector<2x3xf32>>
  %stored = memref.load %triples[%c1] : memref<2xvector<2x3xf32>>
  vector.print %stored : vector<2x3xf32>

  %primes = memref.get_global @primes : memref<4xi32>
  %some_primes = memref.cast %primes : memref<4xi32> to memref<?xi32>
  %longer = memref.realloc %line(%c3) : memref<?xi32> to memref<?xi32>
  %table = memref.alloca() : memref<2xmemref<?xi32>>
  memref.store %some_primes, %table[%c0] : memref<2xmemref<?xi32>>
  memref.store %longer, %table[%c1] : memref<2xmemref<?xi32>>
  scf.for %i = %c0 to %c2 step %c1 {
    %row = memref.load %table[%i] : memref<2xmemref<?xi32>>
    %any_row = memref.cast %row : memref<?xi32> to memref<*xi32>
    func.call @show(%any_row) : (memref<*xi32>) -> ()
  }

  %counter = memref.get_global @counter : memref<i32>
  scf.for %i = %c0 to %c3 step %c1 {
    %prime = memref.alloca_scope -> i32 {
      %copy = memref.alloca() : memref<4xi32>
      memref.copy %primes, %copy : memref<4xi32> to memref<4xi32>
      %value = memref.load %copy[%i] : memref<4xi32>
      memref.alloca_scope.return %value : i32
    }
    %before = memref.atomic_rmw addi %prime, %counter[] : (i32, memref<i32>) -> i32
    %between = memref.generic_atomic_rmw %counter[] : memref<i32> {
    ^bb0(%old: i32):
      %new = arith.muli %old, %prime : i32
      memref.atomic_yield %new : i32
    }
    vector.print %before : i32
    vector.print %between : i32
  }
  %any_counter = memref.cast %counter : memref<i32> to memref<*xi32>
  func.call @show(%any_counter) : (memref<*xi32>) -> ()
  memref.dealloc %longer : memref<?xi32>
  memref.dealloc %bytes : memref<16xi8>
  return
}

{-#
  dialect_resources: {
    builtin: {
      primes: "0x0400000002000000030000000500000007000000"
    }
  }
#-}
