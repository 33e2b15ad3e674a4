// Even where the target has i8 and i16, only memory and casts use them: NVIDIA's compiler gives
// wrong results for some 16-bit arithmetic, such as this maximum once it is extended.
// RUN: tuff-opt %s --emit=spirv-asm --validate | FileCheck %s

// CHECK:      [[LOADED:%[0-9]+]] = OpLoad %ushort
// CHECK-NEXT: [[WIDE:%[0-9]+]] = OpSConvert %uint [[LOADED]]
// CHECK-NEXT: [[LARGER:%[0-9]+]] = OpExtInst %uint %{{[0-9]+}} SMax [[WIDE]] %uint_1
// CHECK-NOT:  %ushort
// CHECK:      OpStore %{{[0-9]+}} [[LARGER]]
gpu.module @kernels {
  gpu.func @positive(%in: memref<i16>, %out: memref<i32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %one = arith.constant 1 : i16
    %x = memref.load %in[] : memref<i16>
    %larger = arith.maxsi %x, %one : i16
    %word = arith.extui %larger : i16 to i32
    memref.store %word, %out[] : memref<i32>
    gpu.return
  }
}
