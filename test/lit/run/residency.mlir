// What moves between the host and the device, and what --benchmark and --profile say of it.

func.func private @count(%m: memref<?x1000xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c1000 = arith.constant 1000 : index
  %rows = memref.dim %m, %c0 : memref<?x1000xi32>
  gpu.launch blocks(%i, %by, %bz) in (%gx = %rows, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    scf.for %j = %c0 to %c1000 step %c1 {
      %row = arith.muli %i, %c1000 : index
      %place = arith.addi %row, %j : index
      %amount = arith.index_cast %place : index to i32
      %old = memref.load %m[%i, %j] : memref<?x1000xi32>
      %new = arith.addi %old, %amount : i32
      memref.store %new, %m[%i, %j] : memref<?x1000xi32>
    }
    gpu.terminator
  } {tuff.label = "größe \"x\""}
  return
}

// Of 4 MB, only the two ends move.
// RUN: tuff-run %s --entry=ends --profile 2>&1 | FileCheck %s --check-prefix=ENDS
// ENDS: 1000003
// ENDS: upload 8 {{.*}} 2048 0
// ENDS: download {{.*}} 0 {{[0-9]{6}$}}
func.func @ends() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c999 = arith.constant 999 : index
  %c1000 = arith.constant 1000 : index
  %four = arith.constant 4 : i32
  %m = memref.alloc(%c1000) : memref<?x1000xi32>
  scf.for %turn = %c0 to %c4 step %c1 {
    memref.store %four, %m[%c0, %c0] : memref<?x1000xi32>
    memref.store %four, %m[%c999, %c999] : memref<?x1000xi32>
    func.call @count(%m) : (memref<?x1000xi32>) -> ()
  }
  %last = memref.load %m[%c999, %c999] : memref<?x1000xi32>
  return %last : i32
}

// A strided fill, an overlapping strided copy, and a copy to memory that no kernel has used.
// RUN: tuff-run %s --entry=strided --device=interpreter | FileCheck %s --check-prefix=VALUES
// RUN: tuff-run %s --entry=strided --profile 2>&1 | FileCheck %s --check-prefixes=VALUES,STRIDED
// VALUES:      [1000, 1000, 7, 7],
// VALUES-NEXT: [2000, 2000, 7, 7],
// VALUES-NEXT: [3000, 3001, 3002, 3003]]
// STRIDED-NOT: upload
// STRIDED:     download 1 {{.*}} 0 48
func.func @strided() -> memref<3x4xi32> {
  %c100 = arith.constant 100 : index
  %seven = arith.constant 7 : i32
  %m = memref.alloc(%c100) : memref<?x1000xi32>
  func.call @count(%m) : (memref<?x1000xi32>) -> ()
  %middle = memref.subview %m[1, 1] [2, 2] [1, 1] : memref<?x1000xi32> to memref<2x2xi32, strided<[1000, 1], offset: 1001>>
  gpu.memset %middle, %seven : memref<2x2xi32, strided<[1000, 1], offset: 1001>>, i32
  %left = memref.subview %m[1, 0] [2, 3] [1, 1] : memref<?x1000xi32> to memref<2x3xi32, strided<[1000, 1], offset: 1000>>
  %right = memref.subview %m[1, 1] [2, 3] [1, 1] : memref<?x1000xi32> to memref<2x3xi32, strided<[1000, 1], offset: 1001>>
  memref.copy %left, %right : memref<2x3xi32, strided<[1000, 1], offset: 1000>> to memref<2x3xi32, strided<[1000, 1], offset: 1001>>
  %corner = memref.subview %m[1, 0] [3, 4] [1, 1] : memref<?x1000xi32> to memref<3x4xi32, strided<[1000, 1], offset: 1000>>
  %result = memref.alloc() : memref<3x4xi32>
  memref.copy %corner, %result : memref<3x4xi32, strided<[1000, 1], offset: 1000>> to memref<3x4xi32>
  return %result : memref<3x4xi32>
}

// The figures are for one call, which moves nothing. Its results are those of the first.
// RUN: tuff-run %s --entry=twice --output %t.once.npy
// RUN: tuff-run %s --entry=twice --output %t.npy --benchmark --profile --trace %t.json 2>&1 | FileCheck %s --check-prefix=BENCHMARK
// RUN: cmp %t.npy %t.once.npy
// RUN: grep '"name": "größe \\u0022x\\u0022"' %t.json
// BENCHMARK:      {{^}}benchmark: {{[0-9]+\.[0-9]}} us, 2 launches, 0.0 MB, first call {{[0-9]+\.[0-9][0-9]}} s
// BENCHMARK-NEXT: kernel launches
// BENCHMARK-NEXT: größe "x" 2 {{.*}} 0 0 residency.mlir:8
// BENCHMARK-NEXT: transfer
// BENCHMARK-NOT:  load
func.func @twice(%m: memref<2x1000xi32>) {
  %rows = memref.cast %m : memref<2x1000xi32> to memref<?x1000xi32>
  func.call @count(%rows) : (memref<?x1000xi32>) -> ()
  func.call @count(%rows) : (memref<?x1000xi32>) -> ()
  return
}
