// Devices, targets, helpers that upstream's CPU runner lacks, and wrong usage.

// RUN: tuff-run --help | FileCheck %s --check-prefix=HELP
// HELP: Usage: tuff-run
// HELP: --check {{[A-Z]}}

// RUN: tuff-run --list-devices | FileCheck %s --check-prefix=DEVICES
// DEVICES: 0: {{.*}}Vulkan 1.
// DEVICES: interpreter:

// RUN: tuff-run --print-target > %t.target
// RUN: tuff-run --target=@%t.target --device=0 --print-device %root/examples/saxpy.mlir | grep '^device: '
// RUN: tuff-run --target=native,-shaderInt64 --print-target | grep -x -- -shaderInt64

// A program with no kernels, and the interpreter, need no driver.
// DEFINE: %{no_driver} = env VK_ICD_FILENAMES=%t.none VK_DRIVER_FILES=%t.none
// RUN: %{no_driver} tuff-run %s | FileCheck %s
// RUN: %{no_driver} tuff-run --device=interpreter %root/examples/saxpy.mlir
// RUN: %{no_driver} not tuff-run %root/examples/saxpy.mlir 2>&1 | FileCheck %s --check-prefix=DRIVER
// DRIVER: error: {{.*}}--device=interpreter needs no driver

// RUN: not tuff-run %s --entry=mian 2>&1 | FileCheck %s --check-prefix=ENTRY
// ENTRY: error: there is no host function 'mian' to run; --entry takes one of: main

// RUN: tuff-opt --vulkan-pipeline %root/examples/saxpy.mlir | not tuff-run --check 2>&1 | FileCheck %s --check-prefix=LOWERED
// LOWERED: error: this kernel is already lowered

// RUN: tuff-run %s --check --device=0; test $? = 2
// RUN: tuff-run %s --check --subgroup-size=12; test $? = 2
// RUN: tuff-run %s --subgroup-size=8; test $? = 2
// RUN: tuff-run %s --target=vulkan9; test $? = 2
// RUN: tuff-run %s --device=no-such-gpu; test $? = 1
// RUN: tuff-run %s > /dev/full; test $? = 1

func.func private @fillResource1DF16(memref<*xf16>, f32)
func.func private @fillResource1DF32(memref<*xf32>, f32)
func.func private @printAllcloseF16(memref<*xf16>, memref<*xf32>)
func.func private @rtclock() -> f64

func.func @main() {
  %start = func.call @rtclock() : () -> f64
  %halves = memref.alloca() : memref<3xf16>
  %singles = memref.alloca() : memref<3xf32>
  %actual = memref.cast %halves : memref<3xf16> to memref<*xf16>
  %expected = memref.cast %singles : memref<3xf32> to memref<*xf32>
  %tenth = arith.constant 0.1 : f32
  %nan = arith.constant 0x7FC00000 : f32
  func.call @fillResource1DF32(%expected, %tenth) : (memref<*xf32>, f32) -> ()

  // CHECK: [ALLCLOSE: TRUE]
  func.call @fillResource1DF16(%actual, %tenth) : (memref<*xf16>, f32) -> ()
  func.call @printAllcloseF16(%actual, %expected) : (memref<*xf16>, memref<*xf32>) -> ()
  // CHECK-NEXT: [ALLCLOSE: FALSE]
  func.call @fillResource1DF16(%actual, %nan) : (memref<*xf16>, f32) -> ()
  func.call @printAllcloseF16(%actual, %expected) : (memref<*xf16>, memref<*xf32>) -> ()

  // CHECK-NEXT: {{^}}1{{$}}
  %end = func.call @rtclock() : () -> f64
  %is_later = arith.cmpf ogt, %end, %start : f64
  vector.print %is_later : i1
  return
}
