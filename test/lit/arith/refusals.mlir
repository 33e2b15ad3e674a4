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
    // expected-error @below {{uses i12; integers in a kernel have 1 to 8, 16, 32 or 64 bits}}
    %0 = arith.trunci %x : i32 to i12
    %1 = arith.extsi %0 : i12 to i32
    return %1 : i32
  }
}

// -----

func.func @direction(%x: f32) -> f8E4M3FN {
  // expected-error @below {{cannot round to f8E4M3FN in a chosen direction}}
  %0 = arith.truncf %x upward : f32 to f8E4M3FN
  return %0 : f8E4M3FN
}
