// A global that two kernels change, one of them through a call; a table too large to be a constant
// of the kernel; tables of narrow elements; and an argument that has no rank.
module attributes {gpu.container_module} {
  func.func private @printMemrefI32(memref<*xi32>)

  gpu.module @kernels {
    memref.global "private" @totals : memref<2xi32> = dense<[100, 200]>
    memref.global "private" constant @sevens : memref<70000xi32> = dense<7>
    memref.global "private" constant @halves : memref<3xf16> = dense<[1.5, -2.0, 40.0]>
    memref.global "private" constant @places : memref<2xindex> = dense<[69999, 1]>

    func.func private @add(%at: index, %amount: i32) -> i32 {
      %totals = memref.get_global @totals : memref<2xi32>
      %old = memref.atomic_rmw addi %amount, %totals[%at] : (i32, memref<2xi32>) -> i32
      return %old : i32
    }

    gpu.func @count() kernel {
      %tx = gpu.thread_id x
      %places = memref.get_global @places : memref<2xindex>
      %sevens = memref.get_global @sevens : memref<70000xi32>
      %place = memref.load %places[%tx] : memref<2xindex>
      %seven = memref.load %sevens[%place] : memref<70000xi32>
      %old = func.call @add(%tx, %seven) : (index, i32) -> i32
      gpu.return
    }

    gpu.func @report(%out: memref<*xi32>) kernel {
      %c1 = arith.constant 1 : index
      %tx = gpu.thread_id x
      %totals = memref.get_global @totals : memref<2xi32>
      %halves = memref.get_global @halves : memref<3xf16>
      %next = arith.addi %tx, %c1 : index
      %half = memref.load %halves[%next] : memref<3xf16>
      %factor = arith.fptosi %half : f16 to i32
      %total = memref.load %totals[%tx] : memref<2xi32>
      %product = arith.muli %total, %factor : i32
      memref.store %product, %totals[%tx] : memref<2xi32>
      %row = memref.cast %out : memref<*xi32> to memref<2xi32>
      memref.store %product, %row[%tx] : memref<2xi32>
      gpu.return
    }
  }

  func.func @main() {
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %out = memref.alloc() : memref<2xi32>
    %out_any = memref.cast %out : memref<2xi32> to memref<*xi32>
    affine.for %turn = 0 to 2 {
      gpu.launch_func @kernels::@count blocks in (%c2, %c1, %c1) threads in (%c2, %c1, %c1)
      gpu.launch_func @kernels::@report blocks in (%c1, %c1, %c1) threads in (%c2, %c1, %c1)
          args(%out_any : memref<*xi32>)
      func.call @printMemrefI32(%out_any) : (memref<*xi32>) -> ()
    }
    return
  }
}
