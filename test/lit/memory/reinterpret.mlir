// A kernel that reinterprets its way out of an argument needs all of that buffer bound.
// RUN: tuff-opt %s --fold-memref-views | FileCheck %s
// RUN: tuff-opt %s --fold-memref-views --fold-memref-views | FileCheck %s

!view = memref<4xi32, strided<[1], offset: ?>>

gpu.module @kernels {
  // CHECK-LABEL: gpu.func @k
  // CHECK-SAME: offset: ?>> {tuff.keeps_offset, tuff.whole_buffer},
  // CHECK-SAME: offset: ?>> {tuff.keeps_offset},
  // CHECK-SAME: memref<2x2xi32> {tuff.whole_buffer},
  // CHECK-SAME: memref<2x2xi32>)
  gpu.func @k(%from_base: !view, %from_offset: !view, %longer: memref<2x2xi32>, %flat: memref<2x2xi32>)
      workgroup(%shared: memref<4xi32, 3>) kernel {
    %c1 = arith.constant 1 : index
    %a = memref.reinterpret_cast %from_base to offset: [0], sizes: [8], strides: [1] : !view to memref<8xi32>
    %base, %offset, %size, %stride = memref.extract_strided_metadata %from_offset : !view -> memref<i32>, index, index, index
    %next = arith.addi %offset, %c1 : index
    %b = memref.reinterpret_cast %base to offset: [%next], sizes: [2], strides: [1]
        : memref<i32> to memref<2xi32, strided<[1], offset: ?>>
    %c = memref.reinterpret_cast %longer to offset: [0], sizes: [8], strides: [1] : memref<2x2xi32> to memref<8xi32>
    %d = memref.reinterpret_cast %flat to offset: [0], sizes: [4], strides: [1] : memref<2x2xi32> to memref<4xi32>
    %x = memref.load %a[%c1] : memref<8xi32>
    %y = memref.load %b[%c1] : memref<2xi32, strided<[1], offset: ?>>
    memref.store %x, %c[%c1] : memref<8xi32>
    memref.store %y, %d[%c1] : memref<4xi32>
    %e = memref.reinterpret_cast %shared to offset: [%c1], sizes: [2], strides: [1]
        : memref<4xi32, 3> to memref<2xi32, strided<[1], offset: ?>, 3>
    memref.store %x, %e[%c1] : memref<2xi32, strided<[1], offset: ?>, 3>
    gpu.return
  }
}
