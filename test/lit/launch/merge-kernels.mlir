// RUN: tuff-opt %s --merge-kernels | FileCheck %s
// RUN: tuff-run %s | FileCheck %s --check-prefix=RESULT
// RUN: tuff-opt %s --merge-kernels -g | FileCheck %s --check-prefix=APART
// RUN: tuff-opt %s --emit=spirv-asm --kernel=same | FileCheck %s --check-prefix=APART

// The third differs only in a function that it calls.
// CHECK-NOT: gpu.module @same
// CHECK: gpu.launch_func @first::@first
// CHECK: gpu.launch_func @first::@first {{.*}} {tuff.label = "same"}
// CHECK: gpu.launch_func @other::@other
// RESULT: 1
// RESULT-NEXT: 1
// RESULT-NEXT: 2
// APART: {{gpu.func @|OpEntryPoint .*}}same
module attributes {gpu.container_module} {
gpu.module @first {
  func.func @value() -> i32 {
    %c = arith.constant 1 : i32
    return %c : i32
  }
  gpu.func @first(%first: memref<i32>) kernel {
    %x = func.call @value() : () -> i32
    memref.store %x, %first[] : memref<i32>
    gpu.return
  }
}
gpu.module @same {
  func.func @value() -> i32 {
    %c = arith.constant 1 : i32
    return %c : i32
  }
  gpu.func @same(%same: memref<i32>) kernel {
    %x = func.call @value() : () -> i32
    memref.store %x, %same[] : memref<i32>
    gpu.return
  }
}
gpu.module @other {
  func.func @value() -> i32 {
    %c = arith.constant 2 : i32
    return %c : i32
  }
  gpu.func @other(%other: memref<i32>) kernel {
    %x = func.call @value() : () -> i32
    memref.store %x, %other[] : memref<i32>
    gpu.return
  }
}
func.func @main() {
  %c1 = arith.constant 1 : index
  %first = memref.alloca() : memref<i32>
  %same = memref.alloca() : memref<i32>
  %other = memref.alloca() : memref<i32>
  gpu.launch_func @first::@first blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%first : memref<i32>)
  %first_value = memref.load %first[] : memref<i32>
  vector.print %first_value : i32
  gpu.launch_func @same::@same blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%same : memref<i32>)
  %same_value = memref.load %same[] : memref<i32>
  vector.print %same_value : i32
  gpu.launch_func @other::@other blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%other : memref<i32>)
  %other_value = memref.load %other[] : memref<i32>
  vector.print %other_value : i32
  return
}
}
