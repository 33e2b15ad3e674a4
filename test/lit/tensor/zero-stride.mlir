// The terms meet in one element through the output's layout, and not through its map.
// RUN: tuff-run %s | FileCheck %s --match-full-lines
// CHECK: 15

// Or an input is the output, one element back.
// RUN: tuff-run %s --entry=scan | FileCheck %s --match-full-lines --check-prefix=SCAN
// SCAN: 14

#same = affine_map<(i) -> (i)>
memref.global "private" constant @terms : memref<4xi32> = dense<[2, 3, 4, 5]>
memref.global "private" @sum : memref<1xi32> = dense<1>

func.func @main() {
  %terms = memref.get_global @terms : memref<4xi32>
  %sum = memref.get_global @sum : memref<1xi32>
  %each = memref.reinterpret_cast %sum to offset: [0], sizes: [4], strides: [0] : memref<1xi32> to memref<4xi32, strided<[0]>>
  linalg.generic {indexing_maps = [#same, #same], iterator_types = ["reduction"]}
      ins(%terms : memref<4xi32>) outs(%each : memref<4xi32, strided<[0]>>) {
  ^bb0(%x: i32, %old: i32):
    %new = arith.addi %old, %x : i32
    linalg.yield %new : i32
  }
  %total = affine.load %sum[0] : memref<1xi32>
  vector.print %total : i32
  return
}

func.func @scan() {
  %terms = memref.get_global @terms : memref<4xi32>
  %sums = bufferization.clone %terms : memref<4xi32> to memref<4xi32>
  %before = memref.subview %sums[0] [3] [1] : memref<4xi32> to memref<3xi32, strided<[1]>>
  %after = memref.subview %sums[1] [3] [1] : memref<4xi32> to memref<3xi32, strided<[1], offset: 1>>
  linalg.generic {indexing_maps = [#same, #same], iterator_types = ["reduction"]}
      ins(%before : memref<3xi32, strided<[1]>>) outs(%after : memref<3xi32, strided<[1], offset: 1>>) {
  ^bb0(%x: i32, %old: i32):
    %new = arith.addi %old, %x : i32
    linalg.yield %new : i32
  }
  %total = affine.load %sums[3] : memref<4xi32>
  vector.print %total : i32
  memref.dealloc %sums : memref<4xi32>
  return
}
