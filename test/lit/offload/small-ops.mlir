// Loops of small linalg ops become one launch where they are independent, and else stay on the host.
// The values are upstream's.
// RUN: tuff-opt %s --vulkan-pipeline=until=plan-memory --verify-each -o %t.mlir 2> %t.remarks
// RUN: FileCheck %s --check-prefix=IR < %t.mlir
// RUN: FileCheck %s --check-prefix=REMARK --implicit-check-not=remark: < %t.remarks
// RUN: tuff-run %t.mlir --check | FileCheck %s --match-full-lines
// RUN: tuff-run %s | FileCheck %s --match-full-lines
// RUN: tuff-opt %s --vulkan-pipeline=until=plan-memory --require-device | FileCheck %s --check-prefix=EACH
// RUN: not tuff-run %s --entry=too_far 2>&1 | FileCheck %s --check-prefix=BOUNDS

// CHECK: -527597492
// CHECK-NEXT: -1806711378
// CHECK-NEXT: 2130819130
// CHECK-NEXT: -1598152347

!all = memref<64x64xi32>
!tile = memref<4x4xi32, strided<[64, 1], offset: ?>>
!t = tensor<64x64xi32>
#same = affine_map<(i, j) -> (i, j)>

func.func private @add_square(%x: !tile, %y: !tile) {
  %zero = arith.constant 0 : i32
  %square = memref.alloca() : memref<4x4xi32>
  linalg.fill ins(%zero : i32) outs(%square : memref<4x4xi32>)
  linalg.matmul ins(%x, %x : !tile, !tile) outs(%square : memref<4x4xi32>)
  linalg.add ins(%square, %y : memref<4x4xi32>, !tile) outs(%y : !tile)
  return
}

// The arguments may overlap, which is checked. The outer loop is not independent.
// IR-LABEL: func.func @transposing
// IR: scf.for
// IR: memref.extract_aligned_pointer_as_index
// IR: scf.if
// IR: gpu.launch
// IR: } else {
// IR-NOT: gpu.launch
// EACH-LABEL: func.func @transposing
// EACH-COUNT-3: gpu.launch
func.func @transposing(%from: !all, %to: !all) {
  affine.for %round = 0 to 2 {
    affine.for %i = 0 to 64 step 4 {
      affine.for %j = 0 to 64 step 4 {
        %x = memref.subview %from[%j, %i] [4, 4] [1, 1] : !all to !tile
        %y = memref.subview %to[%i, %j] [4, 4] [1, 1] : !all to !tile
        func.call @add_square(%x, %y) : (!tile, !tile) -> ()
      }
    }
  }
  return
}

// Neighbouring tiles share a row or a column.
// IR-LABEL: func.func @overlapping
// IR-NOT: gpu.launch
func.func @overlapping(%from: !all, %to: !all) {
  // REMARK: :[[@LINE+1]]:3: remark: linalg ops stay on the host: they are too small for a launch each
  affine.for %i = 0 to 60 step 3 {
    affine.for %j = 0 to 60 step 3 {
      %x = memref.subview %from[%i, %j] [4, 4] [1, 1] : !all to !tile
      %y = memref.subview %to[%i, %j] [4, 4] [1, 1] : !all to !tile
      linalg.matmul ins(%x, %x : !tile, !tile) outs(%y : !tile)
    }
  }
  return
}

// With edge tiles, and a sum that a thread carries.
// IR-LABEL: func.func @product
// IR-NOT: scf.for
// IR: gpu.launch
// IR-NOT: gpu.launch
func.func @product(%a: !t, %n: index) -> !t {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %c64 = arith.constant 64 : index
  %r = scf.forall (%i, %j) = (0, 0) to (%n, 64) step (4, 4) shared_outs(%c = %a) -> !t {
    %rows = affine.min affine_map<(i)[n] -> (4, n - i)>(%i)[%n]
    // BOUNDS: :[[@LINE+1]]:14: error: {{.*}}'tensor.extract_slice' runs out of bounds in dimension 0
    %first = tensor.extract_slice %c[%i, %j] [%rows, 4] [1, 1] : !t to tensor<?x4xi32>
    %last = scf.for %k = %c0 to %c64 step %c4 iter_args(%sum = %first) -> tensor<?x4xi32> {
      %x = tensor.extract_slice %a[%i, %k] [%rows, 4] [1, 1] : !t to tensor<?x4xi32>
      %y = tensor.extract_slice %a[%k, %j] [4, 4] [1, 1] : !t to tensor<4x4xi32>
      %next = linalg.matmul ins(%x, %y : tensor<?x4xi32>, tensor<4x4xi32>) outs(%sum : tensor<?x4xi32>) -> tensor<?x4xi32>
      scf.yield %next : tensor<?x4xi32>
    }
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %last into %c[%i, %j] [%rows, 4] [1, 1] : tensor<?x4xi32> into !t
    }
  }
  return %r : !t
}

// IR-LABEL: func.func
func.func @numbers() -> !all {
  %m = memref.alloc() : !all
  linalg.generic {indexing_maps = [#same], iterator_types = ["parallel", "parallel"]} outs(%m : !all) {
  ^bb0(%old: i32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %n = affine.apply affine_map<(i, j) -> ((i * 5 + j * 3) mod 11)>(%i, %j)
    %x = arith.index_cast %n : index to i32
    linalg.yield %x : i32
  }
  return %m : !all
}

func.func @show(%m: !all) {
  %zero = arith.constant 0 : i32
  %odd = arith.constant 31 : i32
  %hash = affine.for %n = 0 to 4096 iter_args(%h = %zero) -> i32 {
    %x = affine.load %m[%n floordiv 64, %n mod 64] : !all
    %scaled = arith.muli %h, %odd : i32
    %next = arith.addi %scaled, %x : i32
    affine.yield %next : i32
  }
  vector.print %hash : i32
  return
}

func.func @show_product(%n: index) {
  %m = call @numbers() : () -> !all
  %a = bufferization.to_tensor %m restrict : !all to !t
  %r = call @product(%a, %n) : (!t, index) -> !t
  %b = bufferization.to_buffer %r : !t to !all
  call @show(%b) : (!all) -> ()
  return
}

func.func @too_far() {
  %n = arith.constant 100000 : index
  call @show_product(%n) : (index) -> ()
  return
}

func.func @main() {
  %x = call @numbers() : () -> !all
  %y = call @numbers() : () -> !all
  call @transposing(%x, %y) : (!all, !all) -> ()
  call @show(%y) : (!all) -> ()
  call @transposing(%x, %x) : (!all, !all) -> ()
  call @show(%x) : (!all) -> ()
  %n = arith.constant 62 : index
  call @show_product(%n) : (index) -> ()
  call @overlapping(%x, %y) : (!all, !all) -> ()
  call @show(%y) : (!all) -> ()
  return
}
