// Every op of the memref dialect.

module {
  memref.global "private" constant @table : memref<2x2xi16> = dense<[[1, 2], [3, -4]]> {alignment = 16}
  memref.global @blank : memref<4xf32, 3> = uninitialized
  memref.global "private" @outside : memref<f64>
  func.func @globals() {
    %0 = memref.get_global @table : memref<2x2xi16>
    return
  }
}

func.func @allocations(%n: index) {
  %0 = memref.alloc(%n) {alignment = 64} : memref<?x4xf32>
  %1 = memref.alloc()[%n] : memref<4xi8, strided<[1], offset: ?>>
  %2 = memref.alloca() : memref<vector<4xf32>, #gpu.address_space<private>>
  %3 = memref.alloca_scope -> index {
    %4 = memref.alloca(%n) : memref<?xi1>
    memref.alloca_scope.return %n : index
  }
  %5 = memref.alloc() : memref<4xf32>
  %6 = memref.realloc %5(%n) : memref<4xf32> to memref<?xf32>
  %7 = memref.realloc %6 {alignment = 8} : memref<?xf32> to memref<8xf32>
  memref.dealloc %0 : memref<?x4xf32>
  return
}

func.func @accesses(%m: memref<?x4xf32>, %k: memref<4x4xf32>, %i: index) {
  %0 = memref.load %m[%i, %i] {nontemporal = true} : memref<?x4xf32>
  memref.store %0, %m[%i, %i] {alignment = 4} : memref<?x4xf32>
  %1 = memref.atomic_rmw maximumf %0, %m[%i, %i] : (f32, memref<?x4xf32>) -> f32
  %2 = memref.generic_atomic_rmw %m[%i, %i] : memref<?x4xf32> {
  ^bb0(%old: f32):
    memref.atomic_yield %old : f32
  }
  memref.copy %m, %k : memref<?x4xf32> to memref<4x4xf32>
  memref.prefetch %m[%i, %i], read, locality<3>, instr : memref<?x4xf32>
  return
}

func.func @queries(%m: memref<?x4xf32>, %u: memref<*xf32>, %i: index) {
  %0 = memref.dim %u, %i : memref<*xf32>
  %1 = memref.rank %u : memref<*xf32>
  %2 = memref.extract_aligned_pointer_as_index %m : memref<?x4xf32> -> index
  %base, %offset, %sizes:2, %strides:2 = memref.extract_strided_metadata %m : memref<?x4xf32> -> memref<f32>, index, index, index, index, index
  %3 = memref.assume_alignment %m, 16 : memref<?x4xf32>
  %4:2 = memref.distinct_objects %m, %3 : memref<?x4xf32>, memref<?x4xf32>
  return
}

func.func @casts(%m: memref<8x4xf32>, %bytes: memref<256xi8>, %shape: memref<1xi32>, %i: index) {
  %0 = memref.cast %m : memref<8x4xf32> to memref<?x4xf32, strided<[?, 1], offset: ?>>
  %1 = memref.cast %m : memref<8x4xf32> to memref<*xf32>
  %2 = memref.memory_space_cast %m : memref<8x4xf32> to memref<8x4xf32, #spirv.storage_class<StorageBuffer>>
  %3 = memref.reinterpret_cast %1 to offset: [%i], sizes: [2, %i], strides: [16, 1] : memref<*xf32> to memref<2x?xf32, strided<[16, 1], offset: ?>>
  %4 = memref.reshape %m(%shape) : (memref<8x4xf32>, memref<1xi32>) -> memref<?xf32>
  %5 = memref.view %bytes[%i][%i] : memref<256xi8> to memref<?x2xf16>
  return
}

func.func @views(%m: memref<8x4xf32>, %d: memref<?x4xf32>, %i: index) {
  %0 = memref.subview %m[%i, 1] [2, 2] [%i, 2] : memref<8x4xf32> to memref<2x2xf32, strided<[?, 2], offset: ?>>
  %1 = memref.subview %m[3, 0] [1, 4] [1, 1] : memref<8x4xf32> to memref<4xf32, strided<[1], offset: 12>>
  %2 = memref.collapse_shape %m [[0, 1]] : memref<8x4xf32> into memref<32xf32>
  %3 = memref.expand_shape %d [[0, 1], [2]] output_shape [%i, 2, 4] : memref<?x4xf32> into memref<?x2x4xf32>
  %4 = memref.transpose %m (i, j) -> (j, i) : memref<8x4xf32> to memref<4x8xf32, strided<[1, 4]>>
  return
}
