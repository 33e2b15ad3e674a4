// mlir-runner's command line works, and calls a library's functions in the same way.

// REQUIRES: mlir-opt, mlir-runner
// UNSUPPORTED: sanitizers
// DEFINE: %{flags} = -e start --entry-point-result=void \
// DEFINE:   --shared-libs=%runner_utils,%lib/libtest-functions.so
// RUN: tuff-run %s %{flags} | FileCheck %s
// RUN: mlir-opt %s --expand-strided-metadata --convert-vector-to-llvm --convert-to-llvm \
// RUN:   --reconcile-unrealized-casts | mlir-runner %{flags} --shared-libs=%c_runner_utils | FileCheck %s

// RUN: not tuff-run %s -e start --shared-libs=absent.so 2>&1 | FileCheck %s --check-prefix=ABSENT
// ABSENT: error: cannot load the library 'absent.so'
// RUN: echo 'func.func private @blend() -> memref<f32> func.func @start() { %%0 = call @blend() : () -> memref<f32> return }' \
// RUN:   | not tuff-run %{flags} 2>&1 | FileCheck %s --check-prefix=RESULT
// RESULT: :1:{{[0-9]+}}: error: 'blend' is in a shared library, so it can give one number at most

memref.global "private" @data : memref<5xf32> = dense<[1.0, 2.0, 3.0, 4.0, 5.0]>

func.func private @blend(i8 {llvm.signext}, f32, i64, f64) -> f32
func.func private @scale_second(memref<2xf32, strided<[2], offset: 1>>, memref<*xf32>, f32) -> i32
func.func private @sum(memref<*xf32>) -> f64 attributes {llvm.emit_c_interface}

func.func @start() {
  %a = arith.constant -3 : i8
  %x = arith.constant 1.5 : f32
  %b = arith.constant 10 : i64
  %y = arith.constant 0.25 : f64
  %blend = call @blend(%a, %x, %b, %y) : (i8, f32, i64, f64) -> f32
  // CHECK: -2
  vector.print %blend : f32

  %data = memref.get_global @data : memref<5xf32>
  %odd = memref.subview %data[1] [2] [2] : memref<5xf32> to memref<2xf32, strided<[2], offset: 1>>
  %any = memref.cast %data : memref<5xf32> to memref<*xf32>
  %n = call @scale_second(%odd, %any, %x) : (memref<2xf32, strided<[2], offset: 1>>, memref<*xf32>, f32) -> i32
  // CHECK-NEXT: -9
  vector.print %n : i32
  %sum = call @sum(%any) : (memref<*xf32>) -> f64
  // CHECK-NEXT: 17
  vector.print %sum : f64
  return
}
