// RUN: tuff-opt %s --pass-pipeline='builtin.module(func.func(canonicalize))' \
// RUN:   | FileCheck %s --check-prefix=HOST
// RUN: tuff-opt %s -pass-pipeline 'builtin.module( gpu.module( any(cse, canonicalize{}) ), func.func() )' \
// RUN:   | FileCheck %s --check-prefix=DEVICE
// RUN: tuff-opt %s --cse --canonicalize --mlir-print-ir-before=canonicalize --mlir-print-ir-after-all \
// RUN:   --mlir-timing -o /dev/null 2>&1 | FileCheck %s --check-prefix=WATCH
// RUN: tuff-opt %s --mlir-print-op-generic --mlir-print-debuginfo | FileCheck %s --check-prefix=GENERIC

// The pipeline can stop after any stage, and go on from there.
// RUN: tuff-opt %root/examples/xor.mlir --vulkan-pipeline > %t.whole
// RUN: for stage in schedule plan-memory optimize workarounds; do \
// RUN:   tuff-opt %root/examples/xor.mlir --vulkan-pipeline=until=$stage > %t.$stage && \
// RUN:   tuff-run %t.$stage | diff - <(tuff-run %t.whole) || exit 1; done
// RUN: grep -q tuff.schedule %t.schedule && not grep -E 'gpu.launch|tuff.stage' %t.schedule
// RUN: grep -q 'tuff.stage = "lower-nonuniform-access"' %t.workarounds
// RUN: not tuff-opt %s --vulkan-pipeline=until=fusion 2>&1 | grep "unknown stage 'fusion'; it is one of target, normalize, fuse"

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
