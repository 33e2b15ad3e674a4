// RUN: tuff-opt %s --split-input-file --verify-diagnostics

func.func @real(%x: f32) {
  // expected-error @below {{needs a complex number, but has f32}}
  %0 = complex.re %x : f32
  return
}

// -----

func.func @one_part() {
  // expected-error @below {{needs a list of two floats}}
  %0 = complex.constant [1.0 : f32] : complex<f32>
  return
}

// -----

func.func @other_part() {
  // expected-error @below {{needs a part of the type that complex<f32> has}}
  %0 = complex.constant [1.0 : f16, 2.0 : f16] : complex<f32>
  return
}
