// DEFINE: %{asm} = tuff-opt %s --emit=spirv-asm --validate
// RUN: %{asm} --kernel=flag -O0 | FileCheck %s --check-prefix=FLAG --implicit-check-not='OpPhi %bool'
// RUN: %{asm} --kernel=up_to_zero -O0 | FileCheck %s --check-prefix=ZERO
// RUN: %{asm} --kernel=long_steps | FileCheck %s --check-prefix=LONG
// RUN: %{asm} --kernel=counted | FileCheck %s --check-prefix=WHILE --implicit-check-not=OpSLessThan
// RUN: %{asm} --kernel=counted --target=default,-miscountsSignedLoops | grep OpSLessThan

gpu.module @kernels {
  // NVIDIA's compiler crashes if this is a phi of booleans.
  // FLAG: OpPhi %uint
  // FLAG: [[WORD:%[0-9]+]] = OpPhi %uint
  // FLAG: OpINotEqual %bool [[WORD]] %uint_0
  gpu.func @flag(%out: memref<i1>, %first: i1, %later: i1, %n: index) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %last = affine.for %i = 0 to %n iter_args(%flag = %first) -> i1 {
      affine.yield %later : i1
    }
    memref.store %last, %out[] : memref<i1>
    gpu.return
  }

  // NVIDIA's compiler can drop the last round if the loop is tested by the counter itself.
  // ZERO: [[DISTANCE:%[0-9]+]] = OpPhi %uint %uint_0
  // ZERO: OpULessThan %bool [[DISTANCE]]
  // ZERO: OpIAdd %uint [[DISTANCE]] %uint_4294967294
  gpu.func @up_to_zero(%out: memref<i32>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %first = arith.constant -2 : i32
    %one = arith.constant 1 : i32
    scf.for %i = %first to %one step %one : i32 {
      memref.store %i, %out[] : memref<i32>
    }
    gpu.return
  }

  // LONG: OpUDiv %uint %{{[0-9]+}} %uint_805306368
  // LONG: [[COUNT:%[0-9]+]] = OpPhi %uint %uint_0
  // LONG: OpIMul %uint [[COUNT]] %uint_805306368
  // LONG: OpIAdd %uint [[COUNT]] %uint_1
  gpu.func @long_steps(%out: memref<i32>, %end: i32) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %first = arith.constant 7 : i32
    %step = arith.constant 805306368 : i32
    scf.for %i = %first to %end step %step : i32 {
      memref.store %i, %out[] : memref<i32>
    }
    gpu.return
  }

  // WHILE:      [[NEVER:%[0-9]+]] = OpIEqual %bool %{{[0-9]+}} %uint_5
  // WHILE:      [[LESSER:%[0-9]+]] = OpExtInst %uint %{{.*}} SMin %{{[0-9]+}} [[END:%[0-9]+]]
  // WHILE-NEXT: [[TEST:%[0-9]+]] = OpINotEqual %bool [[LESSER]] [[END]]
  // WHILE-NEXT: OpLogicalNotEqual %bool [[TEST]] [[NEVER]]
  gpu.func @counted(%out: memref<i32>, %first: i32, %end: i32) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %step = arith.constant 1000000000 : i32
    %last = scf.while (%i = %first) : (i32) -> i32 {
      %goes_on = arith.cmpi slt, %i, %end : i32
      scf.condition(%goes_on) %i : i32
    } do {
    ^bb0(%i: i32):
      %next = arith.addi %i, %step : i32
      scf.yield %next : i32
    }
    memref.store %last, %out[] : memref<i32>
    gpu.return
  }
}
