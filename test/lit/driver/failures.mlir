// What a pass that fails or crashes leaves behind, and plugins.

// RUN: rm -f %t.mlir && not tuff-opt %s --emit=spirv --target=vulkan1.0 --mlir-print-ir-after-failure \
// RUN:   --mlir-pass-pipeline-crash-reproducer=%t.mlir 2>&1 | FileCheck %s --check-prefixes=FAILS,DUMP
// RUN: not tuff-opt %t.mlir --run-reproducer 2>&1 | FileCheck %s --check-prefix=FAILS
// FAILS: error: {{.*}}shaderFloat64
// DUMP: note: reproducer generated at
// DUMP: IR Dump After {{.*}} Failed
// DUMP-NEXT: "gpu.func"

// A reproducer keeps the flags.
// RUN: tuff-opt %s --vulkan-pipeline --target=vulkan1.0 --demote-f64 --mlir-generate-reproducer=%t.demoted -o /dev/null
// RUN: tuff-opt %t.demoted --run-reproducer -o /dev/null

// A run that succeeds leaves the file alone.
// RUN: cp %t.mlir %t.before && tuff-opt %s --cse --mlir-pass-pipeline-crash-reproducer=%t.mlir && diff %t.before %t.mlir

// RUN: tuff-opt %s --drop-asserts --load-pass-plugin %lib/libtest-plugin.so | FileCheck %s --check-prefix=PLUGIN
// PLUGIN: gpu.func
// PLUGIN-NOT: cf.assert
// RUN: cp %lib/libtest-plugin.so %t.so && not tuff-opt %s --load-pass-plugin=%t.so -o %t.so 2>&1 | grep "would replace the input"

// RUN: not --crash tuff-opt %s --load-pass-plugin=%lib/libtest-plugin.so --cse --crash \
// RUN:   --mlir-pass-pipeline-crash-reproducer=%t.mlir
// RUN: FileCheck %s --check-prefix=CRASH < %t.mlir
// CRASH: pipeline: "builtin.module(cse,crash)"

// RUN: not tuff-opt %s --load-pass-plugin=%t.missing 2>&1 | FileCheck %s --check-prefix=MISSING
// MISSING: error: cannot load the plugin '{{.*}}.missing': {{.*}}No such file

gpu.module @m {
  gpu.func @k(%m: memref<f64>, %c: i1) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    cf.assert %c, "no"
    %x = memref.load %m[] : memref<f64>
    %y = arith.divf %x, %x : f64
    memref.store %y, %m[] : memref<f64>
    gpu.return
  }
}
