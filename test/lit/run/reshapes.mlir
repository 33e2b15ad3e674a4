// A reshape of a memref checks its run-time sizes and strides, on the host and in a kernel.
// DEFINE: %{fails} = not tuff-run %s 2>&1 --entry

memref.global "private" @data : memref<12xi32> = dense<7>
memref.global "private" @sizes : memref<2xindex> = dense<[2, 4]>

func.func private @expand() {
  %c0 = arith.constant 0 : index
  %data = memref.get_global @data : memref<12xi32>
  %sizes = memref.get_global @sizes : memref<2xindex>
  %flat = memref.cast %data : memref<12xi32> to memref<?xi32>
  %rows = memref.load %sizes[%c0] : memref<2xindex>
  // EXPAND: [[@LINE+1]]:11: error: {{.*}}'memref.expand_shape' has sizes whose product is not the size that they split
  %grid = memref.expand_shape %flat [[0, 1]] output_shape [%rows, 4] : memref<?xi32> into memref<?x4xi32>
  %x = memref.load %grid[%c0, %c0] : memref<?x4xi32>
  memref.store %x, %data[%rows] : memref<12xi32>
  return
}

// RUN: %{fails} expand | FileCheck %s --check-prefix=EXPAND
// RUN: %{fails} in_kernel | FileCheck %s --check-prefix=KERNEL
// RUN: %{fails} in_kernel --check | FileCheck %s --check-prefix=KERNEL
func.func @in_kernel() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %data = memref.get_global @data : memref<12xi32>
  %sizes = memref.get_global @sizes : memref<2xindex>
  %flat = memref.cast %data : memref<12xi32> to memref<?xi32>
  gpu.launch blocks(%x, %y, %z) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%i, %j, %k) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %rows = memref.load %sizes[%c0] : memref<2xindex>
    // KERNEL: [[@LINE+1]]:13: error: {{.*}}'memref.expand_shape' has sizes
    %grid = memref.expand_shape %flat [[0, 1]] output_shape [%rows, 4] : memref<?xi32> into memref<?x4xi32>
    %v = memref.load %grid[%c1, %c0] : memref<?x4xi32>
    memref.store %v, %data[%c0] : memref<12xi32>
    gpu.terminator
  }
  return
}

// RUN: %{fails} reshape | FileCheck %s --check-prefix=RESHAPE
func.func @reshape() {
  %data = memref.get_global @data : memref<12xi32>
  %sizes = memref.get_global @sizes : memref<2xindex>
  // RESHAPE: [[@LINE+1]]:11: error: {{.*}}'memref.reshape' cannot change the number of elements
  %grid = memref.reshape %data(%sizes) : (memref<12xi32>, memref<2xindex>) -> memref<?x?xi32>
  return
}

// RUN: %{fails} collapse | FileCheck %s --check-prefix=COLLAPSE
func.func @collapse() {
  %c0 = arith.constant 0 : index
  %data = memref.get_global @data : memref<12xi32>
  %sizes = memref.get_global @sizes : memref<2xindex>
  %n = memref.load %sizes[%c0] : memref<2xindex>
  %grid = memref.reinterpret_cast %data to offset: [0], sizes: [3, %n], strides: [4, 1] : memref<12xi32> to memref<3x?xi32, strided<[4, 1]>>
  // COLLAPSE: [[@LINE+1]]:11: error: {{.*}}'memref.collapse_shape' groups dimensions that are not contiguous
  %flat = memref.collapse_shape %grid [[0, 1]] : memref<3x?xi32, strided<[4, 1]>> into memref<?xi32, strided<[1]>>
  return
}

// RUN: %{fails} against_type | FileCheck %s --check-prefix=TYPE
func.func @against_type() {
  %data = memref.get_global @data : memref<12xi32>
  %sizes = memref.get_global @sizes : memref<2xindex>
  // TYPE: [[@LINE+1]]:11: error: {{.*}}'memref.reshape' is given a size that its type contradicts
  %grid = memref.reshape %data(%sizes) : (memref<12xi32>, memref<2xindex>) -> memref<3x4xi32>
  return
}

// RUN: %{fails} cast --input 3 --input 1 | FileCheck %s --check-prefix=CAST
// RUN: %{fails} cast --input 4 --input 2 | FileCheck %s --check-prefix=CAST
// RUN: tuff-run %s --entry cast --input 4 --input 1
func.func @cast(%size: index, %step: index) {
  %c1 = arith.constant 1 : index
  %data = memref.get_global @data : memref<12xi32>
  gpu.launch blocks(%x, %y, %z) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%i, %j, %k) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %part = memref.subview %data[0] [%size] [%step] : memref<12xi32> to memref<?xi32, strided<[?]>>
    // CAST: [[@LINE+1]]:13: error: {{.*}}'memref.cast' claims sizes or a layout
    %four = memref.cast %part : memref<?xi32, strided<[?]>> to memref<4xi32>
    %v = memref.load %four[%c1] : memref<4xi32>
    memref.store %v, %data[%i] : memref<12xi32>
    gpu.terminator
  }
  return
}

// RUN: %{fails} copy --input 3 | FileCheck %s --check-prefix=COPY
func.func @copy(%size: index) {
  %c1 = arith.constant 1 : index
  %data = memref.get_global @data : memref<12xi32>
  %four = memref.alloc() : memref<4xi32>
  gpu.launch blocks(%x, %y, %z) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%i, %j, %k) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %part = memref.subview %data[0] [%size] [1] : memref<12xi32> to memref<?xi32, strided<[1]>>
    // COPY: [[@LINE+1]]:5: error: {{.*}}a copy needs memrefs of the same sizes
    memref.copy %part, %four : memref<?xi32, strided<[1]>> to memref<4xi32>
    gpu.terminator
  }
  return
}
