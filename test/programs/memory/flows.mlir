// Memrefs that pass through selects, branches and loops: between buffers, between views of one
// buffer, and between a buffer and a thread's own memory.
!row = memref<?xi32, strided<[?], offset: ?>>

func.func private @printMemrefI32(memref<*xi32>)

func.func @count_from(%first: i32, %data: memref<8xi32>) {
  affine.for %i = 0 to 8 {
    %step = arith.index_cast %i : index to i32
    %value = arith.addi %first, %step : i32
    memref.store %value, %data[%i] : memref<8xi32>
  }
  return
}

func.func @main() {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c10 = arith.constant 10 : i32
  %c100 = arith.constant 100 : i32
  %a = memref.alloc() : memref<8xi32>
  %b = memref.alloc() : memref<8xi32>
  %out = memref.alloc() : memref<4x4xi32>
  call @count_from(%c10, %a) : (i32, memref<8xi32>) -> ()
  call @count_from(%c100, %b) : (i32, memref<8xi32>) -> ()
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %c0 = arith.constant 0 : index
    %c2 = arith.constant 2 : index
    %c3 = arith.constant 3 : index
    %own = memref.alloca() : memref<8xi32>
    memref.copy %b, %own : memref<8xi32> to memref<8xi32>
    memref.store %c10, %own[%c3] : memref<8xi32>

    // Three roots, each with another offset, size and stride.
    %row = scf.index_switch %tx -> !row
    case 0 {
      %view = memref.subview %a[1] [3] [2] : memref<8xi32> to memref<3xi32, strided<[2], offset: 1>>
      %any = memref.cast %view : memref<3xi32, strided<[2], offset: 1>> to !row
      scf.yield %any : !row
    }
    case 1 {
      %any = memref.cast %b : memref<8xi32> to !row
      scf.yield %any : !row
    }
    default {
      %view = memref.subview %own[%tx] [%tx] [%c1] : memref<8xi32> to !row
      scf.yield %view : !row
    }
    %length = memref.dim %row, %c0 : !row
    %last = arith.subi %length, %c1 : index
    %picked = memref.load %row[%last] : !row
    memref.store %picked, %out[%c0, %tx] : memref<4x4xi32>

    // A view that shrinks until one element is left.
    %rest:2 = scf.while (%left = %row, %sum = %c100) : (!row, i32) -> (!row, i32) {
      %count = memref.dim %left, %c0 : !row
      %goes_on = arith.cmpi ugt, %count, %c1 : index
      scf.condition(%goes_on) %left, %sum : !row, i32
    } do {
    ^bb0(%left: !row, %sum: i32):
      %head = memref.load %left[%c0] : !row
      %more = arith.addi %sum, %head : i32
      %count = memref.dim %left, %c0 : !row
      %fewer = arith.subi %count, %c1 : index
      %tail = memref.subview %left[1] [%fewer] [1] : !row to !row
      scf.yield %tail, %more : !row, i32
    }
    %final = memref.load %rest#0[%c0] : !row
    %total = arith.addi %rest#1, %final : i32
    memref.store %total, %out[%c1, %tx] : memref<4x4xi32>
    gpu.barrier

    // Two buffers that change places at each turn.
    %ends:2 = scf.for %turn = %c0 to %c3 step %c1 iter_args(%from = %a, %to = %b)
        -> (memref<8xi32>, memref<8xi32>) {
      %next = arith.addi %tx, %c1 : index
      %x = memref.load %from[%tx] : memref<8xi32>
      %y = memref.load %from[%next] : memref<8xi32>
      %sum = arith.addi %x, %y : i32
      memref.store %sum, %to[%tx] : memref<8xi32>
      gpu.barrier
      scf.yield %to, %from : memref<8xi32>, memref<8xi32>
    }
    %is_low = arith.cmpi ult, %tx, %c2 : index
    %either = arith.select %is_low, %ends#0, %ends#1 : memref<8xi32>
    %old = memref.atomic_rmw addi %c10, %either[%tx] : (i32, memref<8xi32>) -> i32
    memref.store %old, %out[%c2, %tx] : memref<4x4xi32>
    gpu.barrier
    %all = vector.load %either[%c0] : memref<8xi32>, vector<8xi32>
    %new = vector.reduction <add>, %all : vector<8xi32> into i32
    memref.store %new, %out[%c3, %tx] : memref<4x4xi32>
    gpu.terminator
  }
  %out_any = memref.cast %out : memref<4x4xi32> to memref<*xi32>
  call @printMemrefI32(%out_any) : (memref<*xi32>) -> ()
  return
}
