// One run of bytes seen as other types, at aligned and at odd offsets; memrefs of vectors; and the
// views that change a shape.
!shared = memref<?xi8, #gpu.address_space<workgroup>>

module attributes {gpu.container_module} {
  memref.global "private" constant @shape : memref<2xi32> = dense<[3, 4]>
  func.func private @printMemrefI32(memref<*xi32>)

  gpu.module @kernels {
    gpu.func @bytes(%bytes: memref<48xi8>, %odd: index, %out: memref<6x4xi32>) kernel {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      %c3 = arith.constant 3 : index
      %c4 = arith.constant 4 : index
      %c5 = arith.constant 5 : index
      %c16 = arith.constant 16 : index
      %tx = gpu.thread_id x
      %words = memref.view %bytes[%c4][] : memref<48xi8> to memref<4xi32>
      %word = memref.load %words[%tx] : memref<4xi32>
      memref.store %word, %out[%c0, %tx] : memref<6x4xi32>
      %skewed = memref.view %bytes[%odd][%c4] : memref<48xi8> to memref<?xi32>
      %across = memref.load %skewed[%tx] : memref<?xi32>
      memref.store %across, %out[%c1, %tx] : memref<6x4xi32>
      %is_low = arith.cmpi ult, %tx, %c2 : index
      %aligned = memref.cast %words : memref<4xi32> to memref<?xi32>
      %either = arith.select %is_low, %skewed, %aligned : memref<?xi32>
      %chosen = memref.load %either[%tx] : memref<?xi32>
      memref.store %chosen, %out[%c2, %tx] : memref<6x4xi32>

      // Dynamic shared memory holds floats, then halves, and is read back as bytes and words.
      %shared = gpu.dynamic_shared_memory : !shared
      %floats = memref.view %shared[%c0][] : !shared to memref<4xf32, #gpu.address_space<workgroup>>
      %halves = memref.view %shared[%c16][] : !shared to memref<4xi16, #gpu.address_space<workgroup>>
      %all = memref.view %shared[%c0][] : !shared to memref<6xi32, #gpu.address_space<workgroup>>
      %half = arith.trunci %across : i32 to i16
      %float = arith.sitofp %half : i16 to f32
      memref.store %float, %floats[%tx] : memref<4xf32, #gpu.address_space<workgroup>>
      memref.store %half, %halves[%tx] : memref<4xi16, #gpu.address_space<workgroup>>
      gpu.barrier
      %later = arith.addi %tx, %c2 : index
      %bits = memref.load %all[%later] : memref<6xi32, #gpu.address_space<workgroup>>
      memref.store %bits, %out[%c3, %tx] : memref<6x4xi32>
      %at = arith.addi %tx, %c16 : index
      %byte = memref.load %shared[%at] : !shared
      %wide = arith.extsi %byte : i8 to i32
      memref.store %wide, %out[%c4, %tx] : memref<6x4xi32>

      memref.store %word, %skewed[%tx] : memref<?xi32>
      gpu.barrier
      %again = memref.load %words[%tx] : memref<4xi32>
      memref.store %again, %out[%c5, %tx] : memref<6x4xi32>
      gpu.return
    }

    gpu.func @shapes(%data: memref<6x4xi32>, %shape: memref<2xi32>,
                     %triples: memref<2xvector<3xi32>>, %out: memref<4x4xi32>) kernel {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      %c3 = arith.constant 3 : index
      %top = memref.reinterpret_cast %data to offset: [0], sizes: [12], strides: [1]
          : memref<6x4xi32> to memref<12xi32>
      %hidden = memref.cast %top : memref<12xi32> to memref<*xi32>
      %matrix = memref.reshape %hidden(%shape) : (memref<*xi32>, memref<2xi32>) -> memref<?x?xi32>
      %turned = memref.transpose %matrix (i, j) -> (j, i)
          : memref<?x?xi32> to memref<?x?xi32, strided<[1, ?]>>
      %corner = memref.subview %out[0, 0] [4, 3] [1, 1]
          : memref<4x4xi32> to memref<4x3xi32, strided<[4, 1]>>
      memref.copy %turned, %corner
          : memref<?x?xi32, strided<[1, ?]>> to memref<4x3xi32, strided<[4, 1]>>

      %whole = vector.type_cast %data : memref<6x4xi32> to memref<vector<6x4xi32>>
      %everything = memref.load %whole[] : memref<vector<6x4xi32>>
      %spill = memref.alloca() : memref<vector<6x4xi32>>
      memref.store %everything, %spill[] : memref<vector<6x4xi32>>
      %rows = vector.type_cast %spill : memref<vector<6x4xi32>> to memref<6xvector<4xi32>>
      %rank = memref.rank %hidden : memref<*xi32>
      %which = arith.addi %rank, %c3 : index
      %row = memref.load %rows[%which] : memref<6xvector<4xi32>>
      %triple = vector.shuffle %row, %row [3, 1, 0] : vector<4xi32>, vector<4xi32>
      memref.store %triple, %triples[%c1] : memref<2xvector<3xi32>>
      scf.for %i = %c0 to %c3 step %c1 {
        %stored = memref.load %triples[%c1] : memref<2xvector<3xi32>>
        %lane = vector.extract %stored[%i] : i32 from vector<3xi32>
        memref.store %lane, %out[%i, %c3] : memref<4x4xi32>
      }
      %columns = memref.dim %matrix, %rank : memref<?x?xi32>
      %columns_i32 = arith.index_cast %columns : index to i32
      memref.store %columns_i32, %out[%c3, %c3] : memref<4x4xi32>
      gpu.return
    }
  }

  func.func @main() {
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %c7 = arith.constant 7 : index
    %c24 = arith.constant 24 : i32
    %bytes = memref.alloc() {alignment = 16} : memref<48xi8>
    affine.for %i = 0 to 48 {
      %value = affine.apply affine_map<(i) -> (i * 37 + 5)>(%i)
      %byte = arith.index_cast %value : index to i8
      memref.store %byte, %bytes[%i] : memref<48xi8>
    }
    %seen = memref.alloc() {alignment = 128} : memref<6x4xi32>
    gpu.launch_func @kernels::@bytes blocks in (%c1, %c1, %c1) threads in (%c4, %c1, %c1)
        dynamic_shared_memory_size %c24
        args(%bytes : memref<48xi8>, %c7 : index, %seen : memref<6x4xi32>)
    %seen_any = memref.cast %seen : memref<6x4xi32> to memref<*xi32>
    call @printMemrefI32(%seen_any) : (memref<*xi32>) -> ()

    %shape = memref.get_global @shape : memref<2xi32>
    %triples = memref.alloc() : memref<2xvector<3xi32>>
    %out = memref.alloc() : memref<4x4xi32>
    gpu.launch_func @kernels::@shapes blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
        args(%seen : memref<6x4xi32>, %shape : memref<2xi32>,
             %triples : memref<2xvector<3xi32>>, %out : memref<4x4xi32>)
    %out_any = memref.cast %out : memref<4x4xi32> to memref<*xi32>
    call @printMemrefI32(%out_any) : (memref<*xi32>) -> ()
    %triple = memref.load %triples[%c1] : memref<2xvector<3xi32>>
    vector.print %triple : vector<3xi32>
    return
  }
}
