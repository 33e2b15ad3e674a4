// A safetensors file says which float of 8 bits it holds, and the program must agree.

// RUN: printf '\075\0\0\0\0\0\0\0{"w": {"dtype":"F8_E4M3", "shape":[2], "data_offsets":[0,2]}}\070\176' > %t
// RUN: tuff-run %s --weights %t | FileCheck %s
// RUN: sed s/E4M3FN/E5M2/g %s | not tuff-run - --weights %t 2>&1 | FileCheck %s --check-prefix=OTHER

// CHECK: 448
// OTHER: expected f8E5M2, but {{.*}} has f8E4M3FN

ml_program.global private @w(#ml_program.extern<tensor<2xf8E4M3FN>>) : tensor<2xf8E4M3FN>

func.func @main() {
  %c1 = arith.constant 1 : index
  %w = ml_program.global_load_const @w : tensor<2xf8E4M3FN>
  %largest = tensor.extract %w[%c1] : tensor<2xf8E4M3FN>
  vector.print %largest : f8E4M3FN
  return
}
