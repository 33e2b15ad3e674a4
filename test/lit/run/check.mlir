// --check pins each kind of fault in a kernel to its line, its thread and its values.
// DEFINE: %{fails} = not tuff-run %s --check 2>&1 --entry

!tile = memref<8xi32, #gpu.address_space<workgroup>>

// RUN: %{fails} bounds | FileCheck %s --check-prefix=BOUNDS
func.func @bounds() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c8 = arith.constant 8 : index
  %out = memref.alloc() : memref<13xindex>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    %i = gpu.global_id x
    // BOUNDS: [[@LINE+1]]:5: error: out of bounds: 'memref.store' at [13] of a memref of 13xindex, in thread (5, 0, 0) of workgroup (1, 0, 0)
    memref.store %i, %out[%i] : memref<13xindex>
    gpu.terminator
  }
  return
}

// RUN: %{fails} no_barrier | FileCheck %s --check-prefix=SHARED
func.func @no_barrier() {
  %c1 = arith.constant 1 : index
  %c7 = arith.constant 7 : index
  %c8 = arith.constant 8 : index
  %out = memref.alloc() : memref<8xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) workgroup(%tile : !tile) {
    %id = arith.index_cast %tx : index to i32
    // SHARED: [[@LINE+1]]:5: error: data race: write of element 4 of 8 in workgroup memory, in thread (4, 0, 0) of workgroup (0, 0, 0)
    memref.store %id, %tile[%tx] : !tile
    %other = arith.subi %c7, %tx : index
    // SHARED: [[@LINE+1]]:14: note: it races with this read in thread (3, 0, 0) of workgroup (0, 0, 0): no barrier lies between them
    %value = memref.load %tile[%other] : !tile
    memref.store %value, %out[%tx] : memref<8xi32>
    gpu.terminator
  }
  return
}

// A barrier orders only the threads of one workgroup.
// RUN: %{fails} two_workgroups | FileCheck %s --check-prefix=BUFFER
func.func @two_workgroups() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %total = memref.alloc() : memref<index>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c2, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    // BUFFER: [[@LINE+1]]:12: error: data race: read of element 0 of 1 in a buffer, in thread (0, 0, 0) of workgroup (0, 1, 0)
    %old = memref.load %total[] : memref<index>
    gpu.barrier
    %new = arith.addi %old, %c1 : index
    // BUFFER: [[@LINE+1]]:5: note: it races with this write in thread (0, 0, 0) of workgroup (0, 0, 0): nothing orders two workgroups
    memref.store %new, %total[] : memref<index>
    gpu.terminator
  }
  return
}

// The last thread reads after its own update, but the others' are not ordered before it.
// RUN: %{fails} read_beside_atomics | FileCheck %s --check-prefix=ATOMIC
func.func @read_beside_atomics() {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %one = arith.constant 1 : i32
  %count = memref.alloc() : memref<i32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %old = memref.atomic_rmw addi %one, %count[] : (i32, memref<i32>) -> i32
    %is_last = arith.cmpi eq, %tx, %c3 : index
    scf.if %is_last {
      // ATOMIC: [[@LINE+2]]:14: error: data race: read of element 0
      // ATOMIC: [[@LINE-4]]:12: note: it races with this atomic update in thread (0, 0, 0)
      %all = memref.load %count[] : memref<i32>
      gpu.printf "%d\n", %all : i32
    }
    gpu.terminator
  }
  return
}

// RUN: tuff-run %s --check --entry flag --input 0
// RUN: %{fails} flag --input 1 | FileCheck %s --check-prefix=WRITES
func.func @flag(%spread: index) {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %flag = memref.alloc() : memref<index>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c4, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %offset = arith.muli %tx, %spread : index
    %value = arith.addi %offset, %c1 : index
    // WRITES: [[@LINE+1]]:5: error: data race: write of element 0 of 1 in a buffer, in thread (1, 0, 0)
    memref.store %value, %flag[] : memref<index>
    gpu.terminator
  }
  return
}

// RUN: %{fails} unwritten_shared | FileCheck %s --check-prefix=UNWRITTEN
func.func @unwritten_shared() {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %out = memref.alloc() : memref<4xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) workgroup(%tile : !tile) {
    %id = arith.index_cast %tx : index to i32
    memref.store %id, %tile[%tx] : !tile
    gpu.barrier
    %next = arith.addi %tx, %c1 : index
    // UNWRITTEN: [[@LINE+1]]:14: error: read of element 4 of 8 in workgroup memory, which nothing wrote, in thread (3, 0, 0)
    %value = memref.load %tile[%next] : !tile
    memref.store %value, %out[%tx] : memref<4xi32>
    gpu.terminator
  }
  return
}

// What an earlier thread wrote to its own array does not count.
// RUN: %{fails} unwritten_private | FileCheck %s --check-prefix=PRIVATE
func.func @unwritten_private() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %out = memref.alloc() : memref<2xindex>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c2, %sy = %c1, %sz = %c1) {
    %own = memref.alloca() : memref<2xindex>
    memref.store %tx, %own[%tx] : memref<2xindex>
    // PRIVATE: [[@LINE+1]]:14: error: read of element 0 of 2 in private memory, which nothing wrote, in thread (1, 0, 0)
    %value = memref.load %own[%c0] : memref<2xindex>
    memref.store %value, %out[%tx] : memref<2xindex>
    gpu.terminator
  }
  return
}

// RUN: %{fails} divergent | FileCheck %s --check-prefix=DIVERGENT
func.func @divergent() {
  %c1 = arith.constant 1 : index
  %c5 = arith.constant 5 : index
  %c8 = arith.constant 8 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    %inside = arith.cmpi ult, %tx, %c5 : index
    scf.if %inside {
      // DIVERGENT: [[@LINE+1]]:7: error: only 5 of the workgroup's 8 threads reach this gpu.barrier: thread (5, 0, 0) waits elsewhere
      gpu.barrier
    }
    // DIVERGENT: [[@LINE+1]]:5: note: it waits here
    gpu.barrier
    gpu.terminator
  }
  return
}

// RUN: %{fails} arithmetic --input 2 --input 1 | FileCheck %s --check-prefix=ZERO
// RUN: tuff-run %s --check --entry arithmetic --input 9 --input 5000000000
func.func @arithmetic(%pole: index, %stride: index) {
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %out = memref.alloc() : memref<4xindex>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %distance = arith.subi %pole, %tx : index
    %start = arith.muli %tx, %stride : index
    // ZERO: [[@LINE+1]]:14: error: division by zero: 'arith.divsi' of 2 by 0, in thread (2, 0, 0)
    %ratio = arith.divsi %start, %distance : index
    memref.store %ratio, %out[%tx] : memref<4xindex>
    gpu.terminator
  }
  return
}
