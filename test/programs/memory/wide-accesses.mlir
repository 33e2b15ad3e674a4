// Vector accesses of 16 bytes, launched with aligned arguments and with misaligned ones; and
// workgroup memory of narrow elements that is reached both a vector and a scalar at a time.
!matrix = memref<?x?xf32, strided<[?, 1], offset: ?>>
!halves = memref<32xf16, #gpu.address_space<workgroup>>
!indices = memref<8xindex, #gpu.address_space<workgroup>>

module attributes {gpu.container_module} {
  func.func private @printMemrefF32(memref<*xf32>)

  gpu.module @kernels {
    gpu.func @double(%rows: !matrix) kernel {
      %c4 = arith.constant 4 : index
      %i = gpu.thread_id y
      %tx = gpu.thread_id x
      %j = arith.muli %tx, %c4 : index
      %four = vector.load %rows[%i, %j] : !matrix, vector<4xf32>
      %twice = arith.addf %four, %four : vector<4xf32>
      vector.store %twice, %rows[%i, %j] : !matrix, vector<4xf32>
      gpu.return
    }

    // A single row of six starts aligned, but its length is no multiple of four.
    gpu.func @double_tail(%row: memref<?x?xf32>) kernel {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c4 = arith.constant 4 : index
      %length = memref.dim %row, %c1 : memref<?x?xf32>
      %j = arith.subi %length, %c4 : index
      %four = vector.load %row[%c0, %j] : memref<?x?xf32>, vector<4xf32>
      %twice = arith.addf %four, %four : vector<4xf32>
      vector.store %twice, %row[%c0, %j] : memref<?x?xf32>, vector<4xf32>
      gpu.return
    }

    // With a pitch of six, every other row is aligned.
    gpu.func @negate_rows(%data: memref<?xf32>, %pitch: index) kernel {
      %row = gpu.thread_id x
      %i = arith.muli %row, %pitch : index
      %four = vector.load %data[%i] : memref<?xf32>, vector<4xf32>
      %negated = arith.negf %four : vector<4xf32>
      vector.store %negated, %data[%i] : memref<?xf32>, vector<4xf32>
      gpu.return
    }

    gpu.func @narrow(%bytes: memref<?xi8>, %out: memref<4x8xf32>)
        workgroup(%halves: !halves, %indices: !indices) kernel {
      %c0 = arith.constant 0 : index
      %c2 = arith.constant 2 : index
      %c3 = arith.constant 3 : index
      %c7 = arith.constant 7 : index
      %c8 = arith.constant 8 : index
      %c16 = arith.constant 16 : index
      %tx = gpu.thread_id x
      %first_byte = arith.muli %tx, %c16 : index
      %sixteen = vector.load %bytes[%first_byte] : memref<?xi8>, vector<16xi8>
      %odd = vector.shuffle %sixteen, %sixteen [1, 3, 5, 7, 9, 11, 13, 15]
          : vector<16xi8>, vector<16xi8>
      %eight = arith.sitofp %odd : vector<8xi8> to vector<8xf16>
      %first_half = arith.muli %tx, %c8 : index
      vector.store %eight, %halves[%first_half] : !halves, vector<8xf16>
      %two = vector.shuffle %odd, %odd [0, 7] : vector<8xi8>, vector<8xi8>
      %pair = arith.index_cast %two : vector<2xi8> to vector<2xindex>
      %first_index = arith.muli %tx, %c2 : index
      vector.store %pair, %indices[%first_index] : !indices, vector<2xindex>
      gpu.barrier

      // Four threads store to two words.
      %mirror = arith.subi %c7, %tx : index
      %index = memref.load %indices[%mirror] : !indices
      %number = arith.index_cast %index : index to i32
      %half = arith.sitofp %number : i32 to f16
      %spot = arith.addi %tx, %c3 : index
      memref.store %half, %halves[%spot] : !halves
      gpu.barrier

      %start = arith.muli %tx, %c7 : index
      %row = vector.load %halves[%start] : !halves, vector<8xf16>
      %floats = arith.extf %row : vector<8xf16> to vector<8xf32>
      vector.store %floats, %out[%tx, %c0] : memref<4x8xf32>, vector<8xf32>
      gpu.return
    }
  }

  func.func @double(%rows: !matrix) {
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    gpu.launch_func @kernels::@double blocks in (%c1, %c1, %c1) threads in (%c2, %c2, %c1)
        args(%rows : !matrix)
    return
  }

  // Two rows of eight, from `offset` and `stride` apart.
  func.func @double_at(%data: memref<?xf32>, %offset: index, %stride: index) {
    %rows = memref.reinterpret_cast %data to offset: [%offset], sizes: [2, 8], strides: [%stride, 1]
        : memref<?xf32> to !matrix
    call @double(%rows) : (!matrix) -> ()
    return
  }

  func.func @narrow(%bytes: memref<80xi8>, %shift: index) {
    %c1 = arith.constant 1 : index
    %c4 = arith.constant 4 : index
    %c64 = arith.constant 64 : index
    %part = memref.view %bytes[%shift][%c64] : memref<80xi8> to memref<?xi8>
    %out = memref.alloc() : memref<4x8xf32>
    gpu.launch_func @kernels::@narrow blocks in (%c1, %c1, %c1) threads in (%c4, %c1, %c1)
        args(%part : memref<?xi8>, %out : memref<4x8xf32>)
    %out_any = memref.cast %out : memref<4x8xf32> to memref<*xf32>
    call @printMemrefF32(%out_any) : (memref<*xf32>) -> ()
    return
  }

  func.func @main() {
    %c0 = arith.constant 0 : index
    %c3 = arith.constant 3 : index
    %c4 = arith.constant 4 : index
    %c9 = arith.constant 9 : index
    %c12 = arith.constant 12 : index
    %c16 = arith.constant 16 : index
    %c28 = arith.constant 28 : index
    %bytes = memref.alloc() : memref<80xi8>
    affine.for %i = 0 to 80 {
      %value = affine.apply affine_map<(i) -> (i * 7 - 100)>(%i)
      %byte = arith.index_cast %value : index to i8
      memref.store %byte, %bytes[%i] : memref<80xi8>
    }
    call @narrow(%bytes, %c16) : (memref<80xi8>, index) -> ()
    call @narrow(%bytes, %c3) : (memref<80xi8>, index) -> ()

    %storage = memref.alloc() : memref<128xi8>
    %data = memref.view %storage[%c0][%c28] : memref<128xi8> to memref<?xf32>
    %shifted = memref.view %storage[%c4][%c28] : memref<128xi8> to memref<?xf32>
    affine.for %i = 0 to 28 {
      %number = arith.index_cast %i : index to i32
      %value = arith.sitofp %number : i32 to f32
      memref.store %value, %data[%i] : memref<?xf32>
    }
    call @double_at(%data, %c4, %c12) : (memref<?xf32>, index, index) -> ()
    call @double_at(%data, %c3, %c12) : (memref<?xf32>, index, index) -> ()
    call @double_at(%data, %c4, %c9) : (memref<?xf32>, index, index) -> ()
    call @double_at(%shifted, %c3, %c12) : (memref<?xf32>, index, index) -> ()
    call @double_at(%shifted, %c4, %c12) : (memref<?xf32>, index, index) -> ()
    %c1 = arith.constant 1 : index
    %c6 = arith.constant 6 : index
    %row = memref.view %storage[%c0][%c1, %c6] : memref<128xi8> to memref<?x?xf32>
    gpu.launch_func @kernels::@double_tail blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
        args(%row : memref<?x?xf32>)
    %pitch = memref.dim %row, %c1 : memref<?x?xf32>
    gpu.launch_func @kernels::@negate_rows blocks in (%c1, %c1, %c1) threads in (%c4, %c1, %c1)
        args(%data : memref<?xf32>, %pitch : index)
    gpu.launch_func @kernels::@negate_rows blocks in (%c1, %c1, %c1) threads in (%c3, %c1, %c1)
        args(%shifted : memref<?xf32>, %c9 : index)
    %data_any = memref.cast %data : memref<?xf32> to memref<*xf32>
    call @printMemrefF32(%data_any) : (memref<*xf32>) -> ()
    return
  }
}
