// RUN: tuff-run %s --check | FileCheck %s --match-full-lines

// A function that a kernel calls only through its value still reaches the global that launches share.
module attributes {gpu.container_module} {
  gpu.module @m {
    memref.global "private" @count : memref<i32> = dense<5>
    func.func @next() -> i32 {
      %one = arith.constant 1 : i32
      %count = memref.get_global @count : memref<i32>
      %old = memref.load %count[] : memref<i32>
      %new = arith.addi %old, %one : i32
      memref.store %new, %count[] : memref<i32>
      func.return %new : i32
    }
    gpu.func @k(%out: memref<i32>) kernel {
      %f = func.constant @next : () -> i32
      %x = func.call_indirect %f() : () -> i32
      memref.store %x, %out[] : memref<i32>
      gpu.return
    }
  }
  memref.global "private" @scale : memref<i32> = dense<0>
  func.func @scaled(%x: i32) -> i32 {
    %scale = memref.get_global @scale : memref<i32>
    %factor = memref.load %scale[] : memref<i32>
    %y = arith.muli %x, %factor : i32
    return %y : i32
  }
  func.func @same(%x: i32) -> i32 {
    return %x : i32
  }
  func.func @main() {
    %c1 = arith.constant 1 : index
    %out = memref.alloc() : memref<i32>
    gpu.launch_func @m::@k blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%out : memref<i32>)
    gpu.launch_func @m::@k blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%out : memref<i32>)
    %x = memref.load %out[] : memref<i32>
    // CHECK: 7
    vector.print %x : i32

    // The host chooses the function, and has changed the global that it reads.
    %scale = memref.get_global @scale : memref<i32>
    memref.store %x, %scale[] : memref<i32>
    %is_odd = arith.trunci %x : i32 to i1
    %scaled = func.constant @scaled : (i32) -> i32
    %same = func.constant @same : (i32) -> i32
    %f = arith.select %is_odd, %scaled, %same : (i32) -> i32
    gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
               threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
      %y = func.call_indirect %f(%x) : (i32) -> i32
      memref.store %y, %out[] : memref<i32>
      gpu.terminator
    }
    %square = memref.load %out[] : memref<i32>
    // CHECK-NEXT: 49
    vector.print %square : i32
    memref.dealloc %out : memref<i32>
    return
  }
}
