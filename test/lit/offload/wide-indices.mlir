// An index keeps its 64 bits in an offloaded loop.
// RUN: tuff-run %s --offload-parallel-loops --require-device | FileCheck %s
// RUN: tuff-run %s --offload-parallel-loops --require-device --target=vulkan1.1 | FileCheck %s
// RUN: tuff-run %s --offload-parallel-loops --target=native,+index64 | FileCheck %s

// CHECK: -1215752169
// CHECK-NEXT: 12000000006
func.func @sum_from(%first: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %zero = arith.constant 0 : i64
  %r = scf.parallel (%i) = (%c0) to (%c4) step (%c1) init (%zero) -> i64 {
    %index = arith.addi %first, %i : index
    %term = arith.index_cast %index : index to i64
    scf.reduce(%term : i64) {
    ^add(%a: i64, %b: i64):
      %sum = arith.addi %a, %b : i64
      scf.reduce.return %sum : i64
    }
  }
  vector.print %r : i64
  return
}

// Only the low bits of this product are used, so its constant need not fit.
func.func @hash() {
  %m = memref.alloca() : memref<2xi32>
  scf.forall (%i) in (2) {
    %factor = arith.constant -99999999977 : index
    %product = arith.muli %i, %factor : index
    %low = arith.index_cast %product : index to i32
    memref.store %low, %m[%i] : memref<2xi32>
  }
  %x = affine.load %m[1] : memref<2xi32>
  vector.print %x : i32
  return
}

func.func @main() {
  call @hash() : () -> ()
  %first = arith.constant 3000000000 : index
  call @sum_from(%first) : (index) -> ()
  return
}
