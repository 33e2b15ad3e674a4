// RUN: tuff-opt %s --legalize-arithmetic --target=vulkan1.3 --split-input-file --verify-diagnostics
gpu.module @kernels {
  func.func @wide_float(%x: f64) -> f64 {
    // expected-error @below {{uses f64, which needs shaderFloat64}}
    %0 = math.exp %x : f64
    return %0 : f64
  }
}

// -----

gpu.module @kernels {
  func.func @odd_width(%x: i32) -> i32 {
    // expected-error @below {{uses i4; integers in a kernel have 1, 8, 16, 32 or 64 bits}}
    %0 = arith.trunci %x : i32 to i4
    %1 = arith.extsi %0 : i4 to i32
    return %1 : i32
  }
}
