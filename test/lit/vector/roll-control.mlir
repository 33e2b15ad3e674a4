// RUN: tuff-run %s | FileCheck %s --match-full-lines
// RUN: tuff-opt %s --emit=spirv --validate -o %t.spv
// RUN: find %t.spv -size -32k | count 1

// Vectors so wide that a kernel works on them in loops: carried by control flow, masked, changed in
// one lane, and reduced along some axes. Each result is printed as a checksum.
!flat = vector<1056xi32>
!square = vector<32x33xi32>
!mask = vector<1056xi1>
!rows = memref<8x1056xi32>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c5 = arith.constant 5 : index
  %c6 = arith.constant 6 : index
  %c7 = arith.constant 7 : index
  %c8 = arith.constant 8 : index
  %lanes = arith.constant 1056 : index
  %zero = arith.constant 0 : i32
  %out = memref.alloc() : !rows
  %line = memref.alloc() : memref<1056xi32>
  scf.for %i = %c0 to %lanes step %c1 {
    %number = arith.index_cast %i : index to i32
    memref.store %number, %line[%i] : memref<1056xi32>
    scf.for %row = %c0 to %c8 step %c1 {
      memref.store %zero, %out[%row, %i] : !rows
    }
  }
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %x = vector.load %line[%c0] : memref<1056xi32>, !flat
    %loaded = memref.load %line[%c3] : memref<1056xi32>
    %three = arith.index_cast %loaded : i32 to index

    // Each iteration moves lanes about, and swaps what it carries.
    %carried:2 = scf.for %i = %c0 to %three step %c1 iter_args(%u = %x, %v = %x) -> (!flat, !flat) {
      %grid = vector.shape_cast %u : !flat to !square
      %turned = vector.transpose %grid, [1, 0] : !square to vector<33x32xi32>
      %moved = vector.shape_cast %turned : vector<33x32xi32> to !flat
      %is_second = arith.cmpi eq, %i, %c1 : index
      %next = scf.if %is_second -> !flat {
        %sum = arith.addi %moved, %v : !flat
        scf.yield %sum : !flat
      } else {
        scf.yield %moved : !flat
      }
      scf.yield %v, %next : !flat, !flat
    }
    vector.store %carried#0, %out[%c0, %c0] : !rows, !flat
    %doubled = scf.while (%u = %carried#1) : (!flat) -> !flat {
      %lane = vector.extract %u[%three] : i32 from !flat
      %enough = arith.constant 1000 : i32
      %goes_on = arith.cmpi slt, %lane, %enough : i32
      scf.condition(%goes_on) %u : !flat
    } do {
    ^bb0(%u: !flat):
      %twice = arith.addi %u, %u : !flat
      scf.yield %twice : !flat
    }
    %changed = vector.insert %loaded, %doubled[%three] : i32 into !flat
    vector.store %changed, %out[%c1, %c0] : !rows, !flat

    %c300 = arith.constant 300 : index
    %count = arith.muli %three, %c300 : index
    %leading = vector.create_mask %count : !mask
    %shifted = vector.maskedload %line[%c5], %leading, %changed : memref<1056xi32>, !mask, !flat into !flat
    vector.store %shifted, %out[%c2, %c0] : !rows, !flat
    %corner = vector.constant_mask [20, 7] : vector<32x33xi1>
    %some = vector.shape_cast %corner : vector<32x33xi1> to !mask
    vector.maskedstore %out[%c3, %c0], %some, %shifted : !rows, !mask, !flat
    %padded = vector.transfer_read %line[%c300], %loaded, %leading : memref<1056xi32>, !flat
    vector.transfer_write %padded, %out[%c4, %c300], %leading : !flat, !rows

    %last = arith.constant dense<1055> : !flat
    %backwards = arith.subi %last, %x : !flat
    %gathered = vector.gather %line[%c0][%backwards], %some, %x : memref<1056xi32>, !flat, !mask, !flat into !flat
    vector.scatter %line[%c0][%backwards], %leading, %gathered : memref<1056xi32>, !flat, !mask, !flat
    %scattered = vector.load %line[%c0] : memref<1056xi32>, !flat
    vector.store %scattered, %out[%c5, %c0] : !rows, !flat

    %grid = vector.shape_cast %shifted : !flat to !square
    %marked = vector.insert %loaded, %grid[9, %three] : i32 into !square
    %first = vector.load %line[%c7] : memref<1056xi32>, vector<32xi32>
    %sums = vector.multi_reduction <add>, %marked, %first [1] : !square to vector<32xi32>
    vector.store %sums, %out[%c6, %c0] : !rows, vector<32xi32>
    %all = vector.multi_reduction <xor>, %marked, %loaded [0, 1] : !square to i32
    memref.store %all, %out[%c6, %c300] : !rows
    %pair = vector.broadcast %x : !flat to vector<2x1056xi32>
    %products = vector.multi_reduction <mul>, %pair, %gathered [0] : vector<2x1056xi32> to !flat
    vector.store %products, %out[%c7, %c0] : !rows, !flat
    gpu.terminator
  }
  %factor = arith.constant 31 : i32
  scf.for %row = %c0 to %c8 step %c1 {
    %sum = scf.for %i = %c0 to %lanes step %c1 iter_args(%total = %zero) -> i32 {
      %x = memref.load %out[%row, %i] : !rows
      %scaled = arith.muli %total, %factor : i32
      %next = arith.addi %scaled, %x : i32
      scf.yield %next : i32
    }
    vector.print %sum : i32
  }
  memref.dealloc %out : !rows
  memref.dealloc %line : memref<1056xi32>
  return
}

// What upstream's lowering for a CPU prints.
// CHECK: 337414176
// CHECK-NEXT: -745416157
// CHECK-NEXT: -941141534
// CHECK-NEXT: -960433142
// CHECK-NEXT: -310782854
// CHECK-NEXT: 1187298080
// CHECK-NEXT: -671948409
// CHECK-NEXT: 49502678
