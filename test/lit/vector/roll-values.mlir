// RUN: tuff-run --device=interpreter %s | FileCheck %s --match-full-lines
// RUN: tuff-opt %s --gpu-kernel-outlining --roll-wide-vectors --verify-each -o %t.mlir
// RUN: tuff-run --device=interpreter --check %t.mlir | FileCheck %s --match-full-lines
// RUN: tuff-opt %s --emit=spirv --validate -o %t.spv

// Ops that move or combine the lanes of vectors so wide that a kernel works on them in loops. Each
// result is a row of %out, printed as a checksum that depends on the order of its elements.

!flat = vector<1056xi32>
!grid = vector<33x32xi32>
!out = memref<14x1056xi32>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c14 = arith.constant 14 : index
  %c1056 = arith.constant 1056 : index
  %zero = arith.constant 0 : i32
  %factor = arith.constant 31 : i32
  %in = memref.alloc() : memref<1056xi32>
  %out = memref.alloc() : !out
  scf.for %i = %c0 to %c1056 step %c1 {
    %n = arith.index_cast %i : index to i32
    %square = arith.muli %n, %n : i32
    %x = arith.xori %square, %factor : i32
    memref.store %x, %in[%i] : memref<1056xi32>
    scf.for %row = %c0 to %c14 step %c1 {
      memref.store %zero, %out[%row, %i] : !out
    }
  }
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %r0 = arith.constant 0 : index
    %r1 = arith.constant 1 : index
    %r2 = arith.constant 2 : index
    %r3 = arith.constant 3 : index
    %r4 = arith.constant 4 : index
    %r5 = arith.constant 5 : index
    %r6 = arith.constant 6 : index
    %r7 = arith.constant 7 : index
    %r8 = arith.constant 8 : index
    %r9 = arith.constant 9 : index
    %r10 = arith.constant 10 : index
    %r11 = arith.constant 11 : index
    %r12 = arith.constant 12 : index
    %r13 = arith.constant 13 : index
    %x = vector.load %in[%r0] : memref<1056xi32>, !flat
    %y = arith.muli %x, %x : !flat
    %xs = vector.shape_cast %x : !flat to !grid
    %ys = vector.shape_cast %y : !flat to !grid
    %row = vector.load %in[%r5] : memref<1056xi32>, vector<32xi32>
    %column = vector.load %in[%r9] : memref<1056xi32>, vector<33xi32>

    %shuffled = vector.shuffle %xs, %ys [29, 28, 58, 37, 2, 53, 12, 23, 37, 15, 42, 64, 54, 64, 24, 
     38, 36, 63, 64, 50, 4, 61, 31, 51, 53, 22, 46, 47, 11, 56, 65, 13, 20] : !grid, !grid
    %s0 = vector.shape_cast %shuffled : !grid to !flat
    vector.store %s0, %out[%r0, %r0] : !out, !flat
    %few = vector.shuffle %x, %y [2111, 0, 1056, 77] : !flat, !flat
    vector.store %few, %out[%r1, %r0] : !out, vector<4xi32>

    %even, %odd = vector.deinterleave %y : !flat -> vector<528xi32>
    %swapped = vector.interleave %odd, %even : vector<528xi32> -> !flat
    vector.store %swapped, %out[%r2, %r0] : !out, !flat

    %tile = vector.extract_strided_slice %ys {offsets = [4, 3], sizes = [2, 5], strides = [1, 1]}
      : !grid to vector<2x5xi32>
    %patched = vector.insert_strided_slice %tile, %xs {offsets = [30, 20], strides = [1, 1]}
      : vector<2x5xi32> into !grid
    %picked = vector.extract %ys[7] : vector<32xi32> from !grid
    %moved = vector.insert %picked, %patched[11] : vector<32xi32> into !grid
    %s3 = vector.shape_cast %moved : !grid to !flat
    vector.store %s3, %out[%r3, %r0] : !out, !flat

    %bytes = vector.bitcast %y : !flat to vector<4224xi8>
    %doubled = arith.addi %bytes, %bytes : vector<4224xi8>
    %words = vector.bitcast %doubled : vector<4224xi8> to !flat
    %low, %high = arith.mului_extended %words, %y : !flat
    %s4 = arith.subi %high, %low : !flat
    vector.store %s4, %out[%r4, %r0] : !out, !flat

    %sums, %totals = vector.scan <add>, %ys, %row {inclusive = false, reduction_dim = 0 : i64}
      : !grid, vector<32xi32>
    %s5 = vector.shape_cast %sums : !grid to !flat
    vector.store %s5, %out[%r5, %r0] : !out, !flat
    vector.store %totals, %out[%r6, %r0] : !out, vector<32xi32>
    %most, %last = vector.scan <maxsi>, %ys, %column {inclusive = true, reduction_dim = 1 : i64}
      : !grid, vector<33xi32>
    %s7 = vector.shape_cast %most : !grid to !flat
    vector.store %s7, %out[%r7, %r0] : !out, !flat

    %outer = vector.outerproduct %column, %row, %ys : vector<33xi32>, vector<32xi32>
    %s8 = vector.shape_cast %outer : !grid to !flat
    vector.store %s8, %out[%r8, %r0] : !out, !flat
    %dots = vector.contract {
      indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>,
                       affine_map<(i, k) -> (i)>],
      iterator_types = ["parallel", "reduction"]} %ys, %row, %column
      : !grid, vector<32xi32> into vector<33xi32>
    vector.store %dots, %out[%r9, %r0] : !out, vector<33xi32>

    %some = arith.cmpi slt, %y, %x : !flat
    %spread = vector.expandload %in[%r0], %some, %y
      : memref<1056xi32>, vector<1056xi1>, !flat into !flat
    vector.store %spread, %out[%r10, %r0] : !out, !flat
    vector.compressstore %out[%r11, %r0], %some, %y : !out, vector<1056xi1>, !flat

    %corner = vector.create_mask %r9, %r13 : vector<33x32xi1>
    %grids = memref.expand_shape %in [[0, 1]] output_shape [33, 32]
      : memref<1056xi32> into memref<33x32xi32>
    %read = vector.mask %corner {
      vector.transfer_read %grids[%r0, %r0], %factor {in_bounds = [true, true]}
        : memref<33x32xi32>, !grid
    } : vector<33x32xi1> -> !grid
    %s12 = vector.shape_cast %read : !grid to !flat
    vector.store %s12, %out[%r12, %r0] : !out, !flat
    %part = vector.mask %some { vector.reduction <add>, %x : !flat into i32 } : vector<1056xi1> -> i32
    memref.store %part, %out[%r13, %r0] : !out
    gpu.terminator
  }
  scf.for %row = %c0 to %c14 step %c1 {
    %sum = scf.for %i = %c0 to %c1056 step %c1 iter_args(%total = %zero) -> i32 {
      %x = memref.load %out[%row, %i] : !out
      %scaled = arith.muli %total, %factor : i32
      %next = arith.addi %scaled, %x : i32
      scf.yield %next : i32
    }
    vector.print %sum : i32
  }
  memref.dealloc %in : memref<1056xi32>
  memref.dealloc %out : !out
  return
}

// CHECK: 738925712
// CHECK: -1283742480
// CHECK: -491545584
// CHECK: 1319593334
// CHECK: 1740420972
// CHECK: -1199178128
// CHECK: 941518704
// CHECK: -1827209239
// CHECK: -902195440
// CHECK: -1794649278
// CHECK: -920834908
// CHECK: 1895008214
// CHECK: 814283518
// CHECK: -1567755876
