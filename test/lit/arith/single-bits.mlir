// Forms that avoid faults of NVIDIA's driver 580. programs/arith/single-bits.mlir has the values.

// RUN: tuff-opt %s --emit=spirv-asm --validate | FileCheck %s --implicit-check-not=OpBitwiseAnd

// CHECK:      [[TOP:%[0-9]+]] = OpShiftLeftLogical %uint %{{[0-9]+}} %uint_16
// CHECK-NEXT: OpBitCount %uint [[TOP]]
// CHECK:      [[LAST:%[0-9]+]] = OpShiftLeftLogical %uint %{{[0-9]+}} %uint_31
// CHECK-NEXT: UMin [[LAST]] %uint_1
gpu.module @m {
  gpu.func @k(%short: memref<i16>, %count: memref<i32>, %long: memref<i64>) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    %narrow = memref.load %short[] : memref<i16>
    %word = arith.extui %narrow : i16 to i32
    %ones = math.ctpop %word : i32
    memref.store %ones, %count[] : memref<i32>

    %wide = memref.load %long[] : memref<i64>
    %two = arith.constant 2 : i64
    %parity = arith.remui %wide, %two : i64
    memref.store %parity, %long[] : memref<i64>
    gpu.return
  }
}
