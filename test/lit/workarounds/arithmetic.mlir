// RUN: tuff-opt %s --emit=spirv-asm --validate | FileCheck %s
// RUN: tuff-opt %s --emit=spirv-asm --validate \
// RUN:   --target=default,-skipsF16Rounding,-misreadsNarrowIntegers,-misroundsF64,-losesHugeDivisors,-miscomputesInt64 \
// RUN:   | FileCheck %s --check-prefix=PLAIN --implicit-check-not=UMin --implicit-check-not=OpFMul

gpu.module @m {
  gpu.func @k(%single: memref<f32>, %double: memref<f64>, %short: memref<i16>, %count: memref<i32>, %y: f32)
      kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    // CHECK: OpFConvert %half
    // CHECK: UMin
    // CHECK: OpFConvert %float
    %x = memref.load %single[] : memref<f32>
    %half = arith.truncf %x : f32 to f16
    %rounded = arith.extf %half : f16 to f32

    // CHECK-COUNT-2: OpFMul
    // CHECK-NEXT: OpFDiv
    // PLAIN: OpFDiv
    %quotient = arith.divf %rounded, %y : f32
    memref.store %quotient, %single[] : memref<f32>

    // CHECK: Floor
    // PLAIN: Trunc
    %d = memref.load %double[] : memref<f64>
    %whole = math.trunc %d : f64
    memref.store %whole, %double[] : memref<f64>

    // CHECK:      [[TOP:%[0-9]+]] = OpShiftLeftLogical %uint %{{[0-9]+}} %uint_16
    // CHECK-NEXT: OpBitCount %uint [[TOP]]
    %narrow = memref.load %short[] : memref<i16>
    %word = arith.extui %narrow : i16 to i32
    %ones = math.ctpop %word : i32
    memref.store %ones, %count[] : memref<i32>
    gpu.return
  }
}
