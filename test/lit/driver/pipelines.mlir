// RUN: tuff-opt %s --pass-pipeline='builtin.module(func.func(canonicalize))' \
// RUN:   | FileCheck %s --check-prefix=HOST
// RUN: tuff-opt %s -pass-pipeline 'builtin.module( gpu.module( any(cse, canonicalize{}) ), func.func() )' \
// RUN:   | FileCheck %s --check-prefix=DEVICE
// RUN: tuff-opt %s --cse --canonicalize --mlir-print-ir-before=canonicalize --mlir-print-ir-after-all \
// RUN:   --mlir-timing -o /dev/null 2>&1 | FileCheck %s --check-prefix=WATCH
// RUN: tuff-opt %s --mlir-print-op-generic --mlir-print-debuginfo | FileCheck %s --check-prefix=GENERIC

// HOST: func.func @host
// HOST-NEXT: return
// HOST: gpu.func @device
// HOST-NEXT: arith.constant

// DEVICE: func.func @host
// DEVICE-NEXT: arith.constant
// DEVICE: gpu.func @device
// DEVICE-NEXT: gpu.return

// WATCH: // -----// IR Dump After cse //----- //
// WATCH-NEXT: func.func @host
// WATCH: // -----// IR Dump Before canonicalize //----- //
// WATCH: // -----// IR Dump After canonicalize //----- //
// WATCH: Execution time report
// WATCH: %)  Parser
// WATCH: %)  cse
// WATCH: (100.0%)  Total

// GENERIC: "arith.constant"() {{.*}} loc(

func.func @host() {
  %dead = arith.constant 1 : i32
  return
}

gpu.module @kernels {
  gpu.func @device() kernel {
    %dead = arith.constant 2 : i32
    gpu.return
  }
}
