// Loops from linalg give the host's results on a device: with edge tiles, empty sizes, and indices
// that need more than 32 bits. The values are upstream's.
// REQUIRES: mlir-opt
// RUN: mlir-opt %s --convert-linalg-to-parallel-loops -o %t.mlir
// RUN: tuff-opt %t.mlir --offload-parallel-loops | mlir-opt | not grep scf.parallel
// RUN: tuff-run --offload-parallel-loops - < %t.mlir | FileCheck %s --match-full-lines

// CHECK: 33150235
// CHECK-NEXT: 223282143
// CHECK-NEXT: 45195
// CHECK-NEXT: 0
// CHECK-NEXT: 41679766
// CHECK-NEXT: ( 21616, 21612, 21622, 21534, 21537, 21618, 21614, 21624 )
// CHECK-NEXT: ( 265, 299, 295, 273, 289, 261, 263, 265 )
// CHECK-NEXT: 26999468

func.func @fill(%m: memref<?x?xf32>, %k: index) {
  linalg.generic {indexing_maps = [affine_map<(i,j)->(i,j)>], iterator_types = ["parallel","parallel"]} outs(%m : memref<?x?xf32>) {
  ^bb0(%o: f32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %c = arith.constant 2654435761 : index
    %c7 = arith.constant 7 : index
    %a = arith.muli %i, %c : index
    %b = arith.muli %j, %k : index
    %s = arith.addi %a, %b : index
    %r = arith.remsi %s, %c7 : index
    %x = arith.index_cast %r : index to i32
    %f = arith.sitofp %x : i32 to f32
    linalg.yield %f : f32
  }
  return
}

func.func @multiply(%a: memref<?x?xf32>, %b: memref<?x?xf32>, %c: memref<?x?xf32>) {
  %z = arith.constant 1.0 : f32
  linalg.fill ins(%z : f32) outs(%c : memref<?x?xf32>)
  linalg.matmul ins(%a, %b : memref<?x?xf32>, memref<?x?xf32>) outs(%c : memref<?x?xf32>)
  return
}

func.func @print_checksum(%m: memref<?x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %z = arith.constant 0.0 : f64
  %r = memref.dim %m, %c0 : memref<?x?xf32>
  %c = memref.dim %m, %c1 : memref<?x?xf32>
  %s = scf.parallel (%i, %j) = (%c0, %c0) to (%r, %c) step (%c1, %c1) init (%z) -> f64 {
    %v = memref.load %m[%i, %j] : memref<?x?xf32>
    %w = arith.extf %v : f32 to f64
    %t = arith.addi %i, %j : index
    %t2 = arith.addi %t, %j : index
    %u = arith.index_cast %t2 : index to i32
    %uf = arith.sitofp %u : i32 to f64
    %p = arith.mulf %w, %uf : f64
    scf.reduce(%p : f64) { ^bb0(%x: f64, %y: f64):
      %q = arith.addf %x, %y : f64
      scf.reduce.return %q : f64 }
  }
  %si = arith.fptosi %s : f64 to i64
  vector.print %si : i64
  return
}

func.func @try_product(%m: index, %n: index, %k: index) {
  %a = memref.alloc(%m, %k) : memref<?x?xf32>
  %b = memref.alloc(%k, %n) : memref<?x?xf32>
  %c = memref.alloc(%m, %n) : memref<?x?xf32>
  call @fill(%a, %n) : (memref<?x?xf32>, index) -> ()
  call @fill(%b, %m) : (memref<?x?xf32>, index) -> ()
  call @multiply(%a, %b, %c) : (memref<?x?xf32>, memref<?x?xf32>, memref<?x?xf32>) -> ()
  call @print_checksum(%c) : (memref<?x?xf32>) -> ()
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c37 = arith.constant 37 : index
  %c131 = arith.constant 131 : index
  %c64 = arith.constant 64 : index
  %c5 = arith.constant 5 : index
  call @try_product(%c37, %c131, %c5) : (index, index, index) -> ()
  call @try_product(%c64, %c64, %c64) : (index, index, index) -> ()
  call @try_product(%c131, %c5, %c0) : (index, index, index) -> ()
  call @try_product(%c0, %c5, %c5) : (index, index, index) -> ()
  %image = memref.alloc() : memref<2x12x13x3xf32>
  %filter = memref.alloc() : memref<3x3x3x8xf32>
  %out = memref.alloc() : memref<2x10x11x8xf32>
  %image_2d = memref.collapse_shape %image [[0,1],[2,3]] : memref<2x12x13x3xf32> into memref<24x39xf32>
  %filter_2d = memref.collapse_shape %filter [[0,1],[2,3]] : memref<3x3x3x8xf32> into memref<9x24xf32>
  %out_2d = memref.collapse_shape %out [[0,1],[2,3]] : memref<2x10x11x8xf32> into memref<20x88xf32>
  %any_image = memref.cast %image_2d : memref<24x39xf32> to memref<?x?xf32>
  %any_filter = memref.cast %filter_2d : memref<9x24xf32> to memref<?x?xf32>
  %any_out = memref.cast %out_2d : memref<20x88xf32> to memref<?x?xf32>
  call @fill(%any_image, %c37) : (memref<?x?xf32>, index) -> ()
  call @fill(%any_filter, %c5) : (memref<?x?xf32>, index) -> ()
  call @fill(%any_out, %c131) : (memref<?x?xf32>, index) -> ()
  linalg.conv_2d_nhwc_hwcf ins(%image, %filter : memref<2x12x13x3xf32>, memref<3x3x3x8xf32>) outs(%out : memref<2x10x11x8xf32>)
  call @print_checksum(%any_out) : (memref<?x?xf32>) -> ()
  %rows = memref.alloc() : memref<20xf32>
  %cols = memref.alloc() : memref<88xf32>
  %z = arith.constant 0.0 : f32
  linalg.fill ins(%z : f32) outs(%rows : memref<20xf32>)
  linalg.fill ins(%z : f32) outs(%cols : memref<88xf32>)
  linalg.reduce { arith.addf } ins(%out_2d : memref<20x88xf32>) outs(%rows : memref<20xf32>) dimensions = [1]
  linalg.reduce { arith.maximumf } ins(%out_2d : memref<20x88xf32>) outs(%cols : memref<88xf32>) dimensions = [0]
  %v = vector.load %rows[%c5] : memref<20xf32>, vector<8xf32>
  vector.print %v : vector<8xf32>
  %w = vector.load %cols[%c64] : memref<88xf32>, vector<8xf32>
  vector.print %w : vector<8xf32>
  %transposed = memref.alloc() : memref<88x20xf32>
  linalg.transpose ins(%out_2d : memref<20x88xf32>) outs(%transposed : memref<88x20xf32>) permutation = [1, 0]
  %any_transposed = memref.cast %transposed : memref<88x20xf32> to memref<?x?xf32>
  call @print_checksum(%any_transposed) : (memref<?x?xf32>) -> ()
  return
}
