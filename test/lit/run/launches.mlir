// What a launch prints, asserts and copies.

// RUN: tuff-run %s --entry in_order | FileCheck %s --check-prefix=ORDER
// RUN: tuff-run %s --entry in_order --device=interpreter | FileCheck %s --check-prefix=ORDER
// ORDER:      before
// ORDER-NEXT: kernel -7 2.50
// ORDER-NEXT: between
// ORDER-NEXT: last
func.func @in_order() {
  %c1 = arith.constant 1 : index
  %count = arith.constant -7 : i32
  %ratio = arith.constant 2.5 : f32
  vector.print str "before\n"
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    gpu.printf "kernel %d %.2f\n", %count, %ratio : i32, f32
    gpu.terminator
  }
  vector.print str "between\n"
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    gpu.printf "last\n"
    gpu.terminator
  }
  return
}

// RUN: not tuff-run %s --entry asserts 2>&1 | FileCheck %s --check-prefix=ASSERT
// RUN: not tuff-run %s --entry asserts --device=interpreter 2>&1 | FileCheck %s --check-prefix=ASSERT
// RUN: tuff-opt %s --vulkan-pipeline | not tuff-run - --entry asserts 2>&1 | FileCheck %s --check-prefix=ASSERT
func.func @asserts() {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %is_first = arith.cmpi ult, %tx, %c1 : index
    // ASSERT: launches.mlir:[[@LINE+1]]:5: error: assertion failed{{.*}}: one thread only
    cf.assert %is_first, "one thread only"
    gpu.terminator
  }
  // ASSERT-NOT: went on
  vector.print str "went on\n"
  return
}

// A loop of launches makes no copies. Only what the host wrote goes in, and reading one element
// of a large result brings back only its neighbourhood.
// RUN: tuff-run %s --entry repeats --profile --trace %t.json 2>&1 | FileCheck %s --check-prefix=PROFILE
// PROFILE:      {{^}}50{{$}}
// PROFILE-NEXT: {{^}}5{{$}}
// PROFILE-NEXT: kernel launches device ms us each bytes in bytes out
// PROFILE-NEXT: repeats_kernel 10 {{[0-9.]+ [0-9.]+}} 1024 65536
// PROFILE-DAG:  upload 1
// PROFILE-DAG:  download 1
// RUN: python3 -m json.tool %t.json | FileCheck %s --check-prefix=TRACE
// TRACE-COUNT-10: "name": "repeats_kernel"
// TRACE:          "name": "download"
func.func @repeats() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c10 = arith.constant 10 : index
  %c64 = arith.constant 64 : index
  %zero = arith.constant 0 : i32
  %five = arith.constant 5 : i32
  %steps = memref.alloc() : memref<256xi32>
  %sums = gpu.alloc () : memref<1000000xi32>
  gpu.memset %steps, %five : memref<256xi32>, i32
  gpu.memset %sums, %zero : memref<1000000xi32>, i32
  scf.for %i = %c0 to %c10 step %c1 {
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
               threads(%tx, %ty, %tz) in (%sx = %c64, %sy = %c1, %sz = %c1) {
      %step = memref.load %steps[%tx] : memref<256xi32>
      %old = memref.load %sums[%tx] : memref<1000000xi32>
      %new = arith.addi %old, %step : i32
      memref.store %new, %sums[%tx] : memref<1000000xi32>
      gpu.terminator
    }
  }
  %sum = memref.load %sums[%c10] : memref<1000000xi32>
  %step = memref.load %steps[%c10] : memref<256xi32>
  vector.print %sum : i32
  vector.print %step : i32
  return
}

// A kernel's index has 32 bits, and prints as the host's does.
// RUN: tuff-run %s --entry negative_index | FileCheck %s --check-prefix=INDEX
// RUN: tuff-run %s --entry negative_index --device=interpreter | FileCheck %s --check-prefix=INDEX
// INDEX: 18446744073709551615
func.func @negative_index() {
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %before = arith.subi %tx, %c1 : index
    vector.print %before : index
    gpu.terminator
  }
  return
}

// A store that does not run is no error.
// RUN: not tuff-run %s --entry writes_constant 2>&1 | FileCheck %s --check-prefix=CONSTANT
// CONSTANT: {{^}}0
// CONSTANT-NEXT: error: 'writes_constant_kernel' writes to its argument {{.}}, a constant global
memref.global "private" constant @fixed : memref<8192xi32> = dense<3>
func.func @writes_constant() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %fixed = memref.get_global @fixed : memref<8192xi32>
  scf.for %i = %c0 to %c2 step %c1 {
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
               threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
      %one = arith.constant 1 : i32
      %is_second = arith.cmpi eq, %i, %c1 : index
      scf.if %is_second {
        memref.store %one, %fixed[%tx] : memref<8192xi32>
      }
      gpu.terminator
    }
    vector.print %i : index
  }
  return
}
