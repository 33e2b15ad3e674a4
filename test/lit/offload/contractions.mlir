// Sums of products in loops become linalg, and give what the loops gave. Sums here are exact.
// RUN: tuff-opt %s --raise-contractions 2>&1 | FileCheck %s
// RUN: tuff-run %s > %t
// RUN: tuff-run %s --offload-parallel-loops | diff - %t
// RUN: tuff-opt %s --raise-contractions --offload-parallel-loops | tuff-run - --check | diff - %t

!any = memref<1x19xf32, strided<[?, ?], offset: ?>>

func.func @fill(%m: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = memref.dim %m, %c0 : memref<?x?xf32>
  %columns = memref.dim %m, %c1 : memref<?x?xf32>
  affine.for %i = 0 to %rows {
    affine.for %j = 0 to %columns {
      %n = affine.apply affine_map<(i, j) -> ((i * 5 + j * 3) mod 7 - 3)>(%i, %j)
      %k = arith.index_cast %n : index to i32
      %x = arith.sitofp %k : i32 to f32
      affine.store %x, %m[%i, %j] : memref<?x?xf32>
    }
  }
  return
}

// CHECK-LABEL: func.func @in_memory
// CHECK-NOT: scf.for
// CHECK: iterator_types = ["parallel", "reduction", "parallel"]
// CHECK-NOT: scf.for
func.func @in_memory(%a: memref<?x?xf32>, %b: memref<?x?xf32>, %c: memref<?x?xf32> {llvm.noalias},
                     %m: index, %depth: index) {
  affine.for %i = 0 to %m {
    affine.for %k = 0 to %depth {
      %x = affine.load %a[%i, %k] : memref<?x?xf32>
      affine.for %j = 0 to 17 {
        %y = affine.load %b[%k, %j] : memref<?x?xf32>
        %sum = affine.load %c[%i, %j] : memref<?x?xf32>
        %product = arith.mulf %x, %y : f32
        %next = arith.addf %sum, %product : f32
        affine.store %next, %c[%i, %j] : memref<?x?xf32>
      }
    }
  }
  return
}

// A strided convolution, with a bias before it, and arithmetic on the old result after it.
// CHECK-LABEL: func.func @carried
// CHECK-NOT: scf.parallel
// CHECK: iterator_types = ["parallel", "parallel", "reduction", "reduction"]
// CHECK: } else {
func.func @carried(%image: memref<?x?xf32>, %filter: memref<?x?xf32>, %c: memref<?x?xf32>) {
  affine.parallel (%i, %j) = (0, 0) to (19, 18) {
    %bias = affine.load %filter[%j, 0] : memref<?x?xf32>
    %total = affine.for %u = 0 to 3 iter_args(%outer = %bias) -> f32 {
      %part = affine.for %v = 0 to 5 iter_args(%sum = %outer) -> f32 {
        %x = affine.load %image[%i * 2 + %u, %j + %v] : memref<?x?xf32>
        %y = affine.load %filter[%u, %v] : memref<?x?xf32>
        %product = arith.mulf %x, %y : f32
        %next = arith.addf %product, %sum : f32
        affine.yield %next : f32
      }
      affine.yield %part : f32
    }
    %old = affine.load %c[%i, %j] : memref<?x?xf32>
    %row = arith.index_cast %i : index to i32
    %scale = arith.sitofp %row : i32 to f32
    %scaled = arith.mulf %total, %scale : f32
    %new = arith.subf %scaled, %old : f32
    affine.store %new, %c[%i, %j] : memref<?x?xf32>
  }
  return
}

// CHECK-LABEL: func.func @may_overlap
// CHECK: scf.if
// CHECK: linalg.generic
// CHECK: } else {
// CHECK-NEXT: scf.for
func.func @may_overlap(%a: memref<?x?xf32>, %c: memref<?x?xf32>, %n: index) {
  affine.for %i = 0 to %n {
    affine.for %j = 0 to %n {
      affine.for %k = 0 to %n {
        %x = affine.load %a[%i, %k] : memref<?x?xf32>
        %y = affine.load %a[%k, %j] : memref<?x?xf32>
        %sum = affine.load %c[%i, %j] : memref<?x?xf32>
        %product = arith.mulf %x, %y : f32
        %next = arith.addf %sum, %product : f32
        affine.store %next, %c[%i, %j] : memref<?x?xf32>
      }
    }
  }
  return
}

// A row may be updated in place, with no race.
// CHECK-LABEL: func.func @by_rows
// CHECK: linalg.generic
// CHECK: } else {
// CHECK-NEXT: scf.parallel
func.func @by_rows(%a: memref<?x?xf32>, %b: memref<?x?xf32>, %c: memref<?x?xf32>, %n: index) {
  affine.parallel (%i) = (0) to (%n) {
    affine.for %j = 0 to %n {
      affine.for %k = 0 to %n {
        %x = affine.load %a[%i, %k] : memref<?x?xf32>
        %y = affine.load %b[%k, %j] : memref<?x?xf32>
        %sum = affine.load %c[%i, %j] : memref<?x?xf32>
        %product = arith.mulf %x, %y : f32
        %next = arith.addf %sum, %product : f32
        affine.store %next, %c[%i, %j] : memref<?x?xf32>
      }
    }
  }
  return
}

// One parallel iteration cannot race, so its result may be a row of %b, or have a stride of 0.
// CHECK-LABEL: func.func @one_row
// CHECK: linalg.generic
// CHECK: } else {
func.func @one_row(%a: memref<?x?xf32>, %b: memref<?x?xf32>, %c: !any, %rows: index) {
  affine.parallel (%i) = (0) to (%rows) {
    affine.for %j = 0 to 19 {
      affine.for %k = 0 to 3 {
        %x = affine.load %a[%i, %k] : memref<?x?xf32>
        %y = affine.load %b[%k, %j] : memref<?x?xf32>
        %sum = affine.load %c[%i, %j] : !any
        %product = arith.mulf %x, %y : f32
        %next = arith.addf %sum, %product : f32
        affine.store %next, %c[%i, %j] : !any
      }
    }
  }
  return
}

// CHECK-LABEL: func.func @main
func.func @main() {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c19 = arith.constant 19 : index
  %c37 = arith.constant 37 : index
  %c38 = arith.constant 38 : index
  %c41 = arith.constant 41 : index
  %less = arith.constant -3 : index
  %a = memref.alloc(%c41, %c41) : memref<?x?xf32>
  %b = memref.alloc(%c41, %c19) : memref<?x?xf32>
  %c = memref.alloc(%c19, %c19) : memref<?x?xf32>
  call @fill(%a) : (memref<?x?xf32>) -> ()
  call @fill(%b) : (memref<?x?xf32>) -> ()
  call @fill(%c) : (memref<?x?xf32>) -> ()
  call @may_overlap(%c, %c, %c2) : (memref<?x?xf32>, memref<?x?xf32>, index) -> ()
  call @may_overlap(%a, %c, %c2) : (memref<?x?xf32>, memref<?x?xf32>, index) -> ()
  call @by_rows(%c, %a, %c, %c3) : (memref<?x?xf32>, memref<?x?xf32>, memref<?x?xf32>, index) -> ()
  call @by_rows(%a, %b, %c, %c2) : (memref<?x?xf32>, memref<?x?xf32>, memref<?x?xf32>, index) -> ()
  call @in_memory(%a, %b, %c, %c19, %c37) : (memref<?x?xf32>, memref<?x?xf32>, memref<?x?xf32>, index, index) -> ()
  call @in_memory(%a, %b, %c, %c19, %less) : (memref<?x?xf32>, memref<?x?xf32>, memref<?x?xf32>, index, index) -> ()
  call @in_memory(%c, %c, %a, %less, %c37) : (memref<?x?xf32>, memref<?x?xf32>, memref<?x?xf32>, index, index) -> ()
  call @carried(%a, %b, %c) : (memref<?x?xf32>, memref<?x?xf32>, memref<?x?xf32>) -> ()
  %c1 = arith.constant 1 : index
  %row = memref.reinterpret_cast %c to offset: [%c38], sizes: [1, 19], strides: [%c19, %c1] : memref<?x?xf32> to !any
  %point = memref.reinterpret_cast %c to offset: [%c3], sizes: [1, 19], strides: [%c0, %c0] : memref<?x?xf32> to !any
  call @one_row(%a, %c, %row, %c1) : (memref<?x?xf32>, memref<?x?xf32>, !any, index) -> ()
  call @one_row(%a, %b, %point, %c1) : (memref<?x?xf32>, memref<?x?xf32>, !any, index) -> ()
  %none = arith.constant 0.0 : f32
  %all = vector.transfer_read %c[%c0, %c0], %none {in_bounds = [true, true]} : memref<?x?xf32>, vector<19x19xf32>
  vector.print %all : vector<19x19xf32>
  memref.dealloc %a : memref<?x?xf32>
  memref.dealloc %b : memref<?x?xf32>
  memref.dealloc %c : memref<?x?xf32>
  return
}
