// The workgroup size and dynamic shared memory are known only at launch, the memory is reached 16
// bytes at a time, and the grid is larger than a device need dispatch at once.
!shared = memref<?xi8, #gpu.address_space<workgroup>>
!words = memref<?xi32, #gpu.address_space<workgroup>>

func.func @run(%threads: index, %blocks: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c16 = arith.constant 16 : index
  %bytes = arith.muli %threads, %c16 : index
  %bytes_i32 = arith.index_cast %bytes : index to i32
  %out = memref.alloc() : memref<4xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %blocks, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %threads, %sy = %c1, %sz = %c1)
             dynamic_shared_memory_size %bytes_i32 {
    %shared = gpu.dynamic_shared_memory : !shared
    %count = arith.muli %sx, %c4 : index
    %words = memref.view %shared[%c0][%count] : !shared to !words
    %id = gpu.global_id x
    %facts = vector.from_elements %id, %bx, %gx, %sx : vector<4xindex>
    %narrow = arith.index_cast %facts : vector<4xindex> to vector<4xi32>
    %own = arith.muli %tx, %c4 : index
    vector.store %narrow, %words[%own] : !words, vector<4xi32>
    gpu.barrier
    %next_block = arith.addi %bx, %c1 : index
    %is_last = arith.cmpi eq, %next_block, %gx : index
    %is_first = arith.cmpi eq, %tx, %c0 : index
    %reports = arith.andi %is_last, %is_first : i1
    scf.if %reports {
      %last = arith.subi %count, %c4 : index
      %theirs = vector.load %words[%last] : !words, vector<4xi32>
      vector.store %theirs, %out[%c0] : memref<4xi32>, vector<4xi32>
    }
    gpu.terminator
  }
  %facts = vector.load %out[%c0] : memref<4xi32>, vector<4xi32>
  vector.print %facts : vector<4xi32>
  return
}

func.func @main() {
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  %c65540 = arith.constant 65540 : index
  call @run(%c5, %c2) : (index, index) -> ()
  call @run(%c2, %c65540) : (index, index) -> ()
  return
}
