// A 64-bit integer is only taken apart and put together, and its last bit is hidden at once.

// RUN: tuff-opt %s --emit=spirv-asm --validate | FileCheck %s --implicit-check-not='{{Op(IMul|IAdd|ISub|ConvertFTo.) %ulong}}'
// RUN: tuff-opt %s --emit=spirv-asm --target=default,-miscomputesInt64 | grep 'OpIMul %ulong'

// CHECK:      [[LAST:%[0-9]+]] = OpShiftLeftLogical %uint %{{[0-9]+}} %uint_31
// CHECK-NEXT: UMin [[LAST]] %uint_1
// CHECK:      OpUMulExtended
gpu.module @m {
  gpu.func @k(%long: memref<i64>, %single: f32) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %loaded = memref.load %long[] : memref<i64>
    %converted = arith.fptosi %single : f32 to i64
    %product = arith.muli %loaded, %converted : i64
    memref.store %product, %long[] : memref<i64>
    gpu.return
  }
}
