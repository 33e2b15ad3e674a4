// Tiled nests, odd bounds and steps, and reductions of any kind give what the host gives.
// RUN: tuff-run %s | FileCheck %s --match-full-lines
// RUN: tuff-run %s --offload-parallel-loops | FileCheck %s --match-full-lines
// RUN: tuff-run %s --offload-parallel-loops --device=interpreter --check \
// RUN:   | FileCheck %s --match-full-lines
// RUN: tuff-opt %s --offload-parallel-loops | not grep -E 'scf.(parallel|forall)'

// CHECK: ( 3754781, 36 )
// CHECK-NEXT: ( 3737708, 5 )
// CHECK-NEXT: ( 9305, 110 )
// CHECK-NEXT: ( 5000, 5000 )

memref.global "private" @table : memref<70x45xi32> = dense<1>

func.func @mix(%x: i32, %y: i32) -> i32 {
  %c37 = arith.constant 37 : i32
  %scaled = arith.muli %x, %c37 : i32
  %mixed = arith.xori %scaled, %y : i32
  return %mixed : i32
}

func.func @fill_in_tiles(%m: memref<70x45xi32>) {
  scf.forall (%top, %left) = (0, 0) to (70, 45) step (32, 16) {
    %rows = affine.min affine_map<(d0) -> (32, 70 - d0)>(%top)
    %columns = affine.min affine_map<(d0) -> (16, 45 - d0)>(%left)
    %tile = memref.subview %m[%top, %left] [%rows, %columns] [1, 1]
        : memref<70x45xi32> to memref<?x?xi32, strided<[45, 1], offset: ?>>
    scf.forall (%i, %j) in (%rows, %columns) {
      %row = arith.addi %top, %i : index
      %x = arith.index_cast %row : index to i32
      %y = arith.index_cast %j : index to i32
      %old = memref.load %tile[%i, %j] : memref<?x?xi32, strided<[45, 1], offset: ?>>
      %mixed = func.call @mix(%x, %y) : (i32, i32) -> i32
      %new = arith.subi %mixed, %old : i32
      memref.store %new, %tile[%i, %j] : memref<?x?xi32, strided<[45, 1], offset: ?>>
    }
  }
  return
}

// The second reduction is no single op, and has no neutral value that tuff could know.
func.func @summarize(%first: index, %last: index, %step: index) {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c45 = arith.constant 45 : index
  %initial = arith.constant 5000 : i32
  %r:2 = scf.parallel (%i, %j) = (%first, %c3) to (%last, %c45) step (%step, %c1)
      init (%initial, %initial) -> (i32, i32) {
    %m = memref.get_global @table : memref<70x45xi32>
    %row = affine.apply affine_map<(d0) -> (d0 mod 70)>(%i)
    %x = memref.load %m[%row, %j] : memref<70x45xi32>
    %odd = arith.trunci %x : i32 to i1
    %y = scf.if %odd -> i32 {
      %raised = arith.addi %x, %initial : i32
      scf.yield %raised : i32
    } else {
      %shifted = arith.index_cast %j : index to i32
      %lifted = arith.addi %x, %shifted : i32
      scf.yield %lifted : i32
    }
    scf.reduce(%x, %y : i32, i32) {
    ^add(%a: i32, %b: i32):
      %sum = arith.addi %a, %b : i32
      scf.reduce.return %sum : i32
    }, {
    ^least(%a: i32, %b: i32):
      %less = arith.cmpi slt, %a, %b : i32
      %least = arith.select %less, %a, %b : i32
      scf.reduce.return %least : i32
    }
  }
  %both = vector.from_elements %r#0, %r#1 : vector<2xi32>
  vector.print %both : vector<2xi32>
  return
}

func.func @main() {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %c70 = arith.constant 70 : index
  %minus = arith.constant -200 : index
  %m = memref.get_global @table : memref<70x45xi32>
  call @fill_in_tiles(%m) : (memref<70x45xi32>) -> ()
  call @summarize(%c1, %c70, %c1) : (index, index, index) -> ()
  call @summarize(%minus, %c4, %c3) : (index, index, index) -> ()
  call @summarize(%c3, %c4, %c70) : (index, index, index) -> ()
  call @summarize(%c4, %c3, %c1) : (index, index, index) -> ()
  return
}
