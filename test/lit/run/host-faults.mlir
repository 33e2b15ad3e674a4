// A fault in host code is an error at its op, with the values, after the output so far.
// DEFINE: %{fails} = not tuff-run %s 2>&1 --entry

// RUN: %{fails} subscript | FileCheck %s --check-prefix=SUBSCRIPT
func.func @subscript() {
  %c2 = arith.constant 2 : index
  %before = arith.constant -1 : index
  %m = memref.alloc(%c2) : memref<?x8xf32>
  // SUBSCRIPT: {{^}}2{{$}}
  vector.print %c2 : index
  // SUBSCRIPT-NEXT: [[@LINE+1]]:8: error: out of bounds: 'memref.load' at [-1, 2] of a memref of 2x8xf32
  %0 = memref.load %m[%before, %c2] : memref<?x8xf32>
  return
}

// RUN: %{fails} view | FileCheck %s --check-prefix=VIEW
func.func @view() {
  %c3 = arith.constant 3 : index
  %m = memref.alloc() : memref<4xf32>
  %wide = memref.reinterpret_cast %m to offset: [0], sizes: [4], strides: [2] : memref<4xf32> to memref<4xf32, strided<[2]>>
  // VIEW: [[@LINE+1]]:8: error: out of bounds: a view of 4xf32 reaches bytes 24 to 27 of an allocation of 16
  %0 = memref.load %wide[%c3] : memref<4xf32, strided<[2]>>
  return
}

// RUN: %{fails} lanes | FileCheck %s --check-prefix=LANES
func.func @lanes() {
  %c5 = arith.constant 5 : index
  %m = memref.alloc() : memref<8xi32>
  // LANES: [[@LINE+1]]:8: error: out of bounds: 'vector.load' of 4 lanes at [5] of a memref of 8xi32
  %0 = vector.load %m[%c5] : memref<8xi32>, vector<4xi32>
  vector.print %0 : vector<4xi32>
  return
}

// RUN: %{fails} free_twice | FileCheck %s --check-prefix=TWICE
func.func @free_twice() {
  %m = memref.alloc() : memref<8xi32>
  // TWICE: [[@LINE+3]]:3: error: 'memref.dealloc' uses memory after its dealloc
  // TWICE: [[@LINE+1]]:3: note: it was freed here
  memref.dealloc %m : memref<8xi32>
  memref.dealloc %m : memref<8xi32>
  return
}

// The record of the freed memory has been used again by the time of the load.
// RUN: %{fails} stale | FileCheck %s --check-prefix=STALE
func.func @stale() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %many = arith.constant 2000 : index
  %m = memref.alloc() : memref<i32>
  memref.dealloc %m : memref<i32>
  scf.for %i = %c0 to %many step %c1 {
    %brief = memref.alloca() : memref<i32>
  }
  scf.for %i = %c0 to %many step %c1 {
    %lasting = memref.alloc() : memref<i32>
  }
  // STALE: [[@LINE+1]]:8: error: 'memref.load' uses memory after its dealloc
  %0 = memref.load %m[] : memref<i32>
  return
}

// RUN: %{fails} dangling | FileCheck %s --check-prefix=DANGLING
func.func @local() -> memref<i32> {
  %m = memref.alloca() : memref<i32>
  return %m : memref<i32>
}
func.func @dangling() {
  %m = func.call @local() : () -> memref<i32>
  // DANGLING: [[@LINE+1]]:8: error: 'memref.load' uses memory after the end of its alloca's scope
  %0 = memref.load %m[] : memref<i32>
  return
}

// RUN: %{fails} free_alloca | FileCheck %s --check-prefix=ALLOCA
func.func @free_alloca() {
  %m = memref.alloca() : memref<i32>
  // ALLOCA: [[@LINE+1]]:3: error: 'memref.dealloc' frees an alloca
  memref.dealloc %m : memref<i32>
  return
}

// RUN: %{fails} unset | FileCheck %s --check-prefix=UNSET
func.func @unset() {
  %table = memref.alloca() : memref<memref<i32>>
  %m = memref.load %table[] : memref<memref<i32>>
  // UNSET: [[@LINE+1]]:8: error: 'memref.load' uses a memref or an image that was never set
  %0 = memref.load %m[] : memref<i32>
  return
}

// RUN: %{fails} constant | FileCheck %s --check-prefix=CONSTANT
memref.global "private" constant @one : memref<i32> = dense<1>
func.func @constant() {
  %m = memref.get_global @one : memref<i32>
  %0 = memref.load %m[] : memref<i32>
  // CONSTANT: [[@LINE+1]]:3: error: 'memref.store' writes to a constant global
  memref.store %0, %m[] : memref<i32>
  return
}

// RUN: %{fails} size --input -3 | FileCheck %s --check-prefix=NEGATIVE
// RUN: %{fails} size --input 9000000000000000000 | FileCheck %s --check-prefix=HUGE
// RUN: %{fails} size --input 5 | FileCheck %s --check-prefix=CAST
func.func @size(%n: index) {
  // NEGATIVE: [[@LINE+2]]:8: error: dimension 0 has the negative size -3
  // HUGE: [[@LINE+1]]:8: error: cannot allocate 9000000000000000000xf32
  %m = memref.alloc(%n) : memref<?xf32>
  // CAST: [[@LINE+1]]:8: error: a memref of 5xf32 is not a memref<4xf32>
  %0 = memref.cast %m : memref<?xf32> to memref<4xf32>
  return
}

// RUN: %{fails} divide --input -2147483648 --input -1 | FileCheck %s --check-prefix=OVERFLOW
// RUN: %{fails} divide --input 7 --input 0 | FileCheck %s --check-prefix=ZERO
func.func @divide(%x: i32, %y: i32) -> i32 {
  // OVERFLOW: [[@LINE+2]]:8: error: overflow in signed division: 'arith.divsi' of -2147483648 by -1
  // ZERO: [[@LINE+1]]:8: error: division by zero: 'arith.divsi' of 7 by 0
  %0 = arith.divsi %x, %y : i32
  return %0 : i32
}

// RUN: %{fails} step --input 0 | FileCheck %s --check-prefix=STEP
func.func @step(%step: index) {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  // STEP: [[@LINE+1]]:3: error: the loop's step is 0, and must be positive
  scf.for %i = %c0 to %c4 step %step {
    vector.print %i : index
  }
  return
}

// RUN: %{fails} endless | FileCheck %s --check-prefix=ENDLESS
func.func @endless() {
  // ENDLESS: [[@LINE+1]]:3: error: stack overflow: the recursion into 'endless' is 1000000 calls deep
  func.call @endless() : () -> ()
  return
}

// RUN: %{fails} unreachable | FileCheck %s --check-prefix=UNREACHABLE
func.func @unreachable() {
  // UNREACHABLE: [[@LINE+1]]:3: error: control reached 'ub.unreachable'
  ub.unreachable
}

// What cannot run is refused before anything runs.
// RUN: %{fails} misspelt | FileCheck %s --check-prefix=MISSPELT
func.func private @printNewLine()
func.func @misspelt() {
  vector.print str "started\n"
  // MISSPELT-NOT: started
  // MISSPELT: [[@LINE+1]]:3: error: 'printNewLine' has no body, {{.*}}; did you mean 'printNewline'?
  func.call @printNewLine() : () -> ()
  return
}

// RUN: %{fails} mistyped | FileCheck %s --check-prefix=MISTYPED
// MISTYPED: [[@LINE+1]]:1: error: 'func.func' op must give 'printMemrefI32' a memref of numbers as parameter 0, not i32
func.func private @printMemrefI32(i32)
func.func @mistyped() {
  %0 = arith.constant 0 : i32
  func.call @printMemrefI32(%0) : (i32) -> ()
  return
}

// RUN: %{fails} outside | FileCheck %s --check-prefix=OUTSIDE
func.func @outside() -> index {
  // OUTSIDE: [[@LINE+1]]:8: error: 'gpu.thread_id' op has no meaning outside a kernel
  %0 = gpu.thread_id x
  return %0 : index
}

// In a long loop too, the fault is the first in the order of the iterations.
// RUN: %{fails} long_loop --input 901 | FileCheck %s --check-prefix=STORE-FIRST
// RUN: %{fails} long_loop --input 899 | FileCheck %s --check-prefix=DIVISION-FIRST
func.func @long_loop(%pole: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2000 = arith.constant 2000 : index
  %m = memref.alloc() : memref<900xindex>
  scf.for %i = %c0 to %c2000 step %c1 {
    %distance = arith.subi %pole, %i : index
    // DIVISION-FIRST: [[@LINE+1]]:14: error: division by zero: 'arith.divui' of 899 by 0
    %ratio = arith.divui %i, %distance : index
    // STORE-FIRST: [[@LINE+1]]:5: error: out of bounds: 'memref.store' at [900]
    memref.store %ratio, %m[%i] : memref<900xindex>
  }
  return
}
