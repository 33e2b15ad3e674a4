// RUN: tuff-opt %root/test/programs/vector/dot-products.mlir --target=vulkan1.3 --emit=spirv-asm --validate | FileCheck %s
// CHECK-COUNT-2: OpSDot
// CHECK-COUNT-2: OpUDot
// CHECK-COUNT-2: OpSUDot
// RUN: tuff-opt %root/test/programs/vector/dot-products.mlir --target=vulkan1.2 --emit=spirv-asm --validate | FileCheck %s --check-prefix=WITHOUT
// WITHOUT: OpIMul
// WITHOUT-NOT: Dot

// Bytes that were cut from one word are not packed again.
// RUN: tuff-opt %s --target=vulkan1.3 --lower-vector --scalarize-vectors --form-dot-products | FileCheck %s --check-prefix=WORDS
// WORDS: %[[WORDS:.*]]:2 = vector.to_elements
// WORDS-NEXT: %[[SUM:.*]] = spirv.SDot %[[WORDS]]#0, %[[WORDS]]#1, <PackedVectorFormat4x8Bit>
// WORDS-NEXT: memref.store %[[SUM]]
gpu.module @kernels {
  gpu.func @words(%words: vector<2x1xi32>, %out: memref<i32>) kernel {
    %bytes = vector.bitcast %words : vector<2x1xi32> to vector<2x4xi8>
    %x = vector.extract %bytes[0] : vector<4xi8> from vector<2x4xi8>
    %y = vector.extract %bytes[1] : vector<4xi8> from vector<2x4xi8>
    %zero = arith.constant 0 : i32
    %sum = vector.contract {
      indexing_maps = [affine_map<(k) -> (k)>, affine_map<(k) -> (k)>, affine_map<(k) -> ()>],
      iterator_types = ["reduction"]} %x, %y, %zero : vector<4xi8>, vector<4xi8> into i32
    memref.store %sum, %out[] : memref<i32>
    gpu.return
  }
}
