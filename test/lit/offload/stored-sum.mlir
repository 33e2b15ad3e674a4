// A sum that is only stored is finished by a second launch, and the host never reads it back.
// RUN: tuff-opt %s --offload-parallel-loops --canonicalize | FileCheck %s --check-prefix=IR
// RUN: tuff-run %s --offload-parallel-loops | FileCheck %s --match-full-lines

// IR-LABEL: @twice_the_sum(
// IR: gpu.alloc
// IR: gpu.launch
// IR:   scf.for
// IR-NOT: scf.if
// IR:     vector.load
// IR-NOT: scf.if
// IR:   scf.for
// IR: gpu.launch
// IR:   memref.store %{{.*}}, %arg2[]
// IR: gpu.terminator
// IR-NEXT: }
// IR-NEXT: gpu.dealloc
// IR-NEXT: return
func.func @twice_the_sum(%m: memref<?xi32>, %n: index, %out: memref<i32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %initial = arith.constant 1000 : i32
  %sum = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%initial) -> i32 {
    %x = memref.load %m[%i] : memref<?xi32>
    scf.reduce(%x : i32) {
    ^add(%a: i32, %b: i32):
      %both = arith.addi %a, %b : i32
      scf.reduce.return %both : i32
    }
  }
  %two = arith.constant 2 : i32
  %twice = arith.muli %sum, %two : i32
  memref.store %twice, %out[] : memref<i32>
  return
}

// Its flags would make poison of a NaN or an infinity to start from.
// IR-LABEL: @fast_maximum(
// IR: arith.constant -3.4028{{.*}} : f32
func.func @fast_maximum(%m: memref<?xf32>, %n: index, %initial: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %most = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%initial) -> f32 {
    %x = memref.load %m[%i] : memref<?xf32>
    scf.reduce(%x : f32) {
    ^larger(%a: f32, %b: f32):
      %larger = arith.maxnumf %a, %b fastmath<fast> : f32
      scf.reduce.return %larger : f32
    }
  }
  return %most : f32
}

func.func @try(%n: index) {
  %m = memref.alloc(%n) : memref<?xi32>
  %out = memref.alloca() : memref<i32>
  %three = arith.constant 3 : i32
  scf.forall (%i) in (%n) {
    memref.store %three, %m[%i] : memref<?xi32>
  }
  call @twice_the_sum(%m, %n, %out) : (memref<?xi32>, index, memref<i32>) -> ()
  %result = memref.load %out[] : memref<i32>
  vector.print %result : i32
  return
}

// No elements, fewer than a vector, more left over than vectors, and more vectors than threads.
// CHECK: 2000
// CHECK-NEXT: 2018
// CHECK-NEXT: 2042
// CHECK-NEXT: 6602006
func.func @main() {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %c7 = arith.constant 7 : index
  %many = arith.constant 1100001 : index
  call @try(%c0) : (index) -> ()
  call @try(%c3) : (index) -> ()
  call @try(%c7) : (index) -> ()
  call @try(%many) : (index) -> ()
  return
}
