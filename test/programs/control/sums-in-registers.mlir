// A sum that a loop keeps in memory may live in a register only while nothing else reaches it. The
// kernel runs with its buffers apart, with one buffer for both, and with no iterations.
module attributes {gpu.container_module} {
  func.func private @printMemrefI32(memref<*xi32>)
  memref.global "private" @first : memref<2x4xi32> = dense<[[1, 2, 3, 4], [5, 6, 7, 8]]>
  memref.global "private" @second : memref<2x4xi32> = dense<[[9, 8, 7, 6], [5, 4, 3, 2]]>
  gpu.module @kernels {
    gpu.func @accumulate(%in: memref<2x4xi32>, %out: memref<2x4xi32>, %n: index)
        private(%recent: memref<3xi32, #gpu.address_space<private>>) kernel {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      %c3 = arith.constant 3 : index
      %one = arith.constant 1 : i32
      %t = gpu.thread_id x
      scf.for %i = %c0 to %c3 step %c1 {
        memref.store %one, %recent[%i] : memref<3xi32, #gpu.address_space<private>>
      }
      scf.for %round = %c0 to %n step %c2 {
        scf.for %k = %c0 to %n step %c1 {
          %x = memref.load %in[%t, %k] : memref<2x4xi32>
          // A window of the last three values, in a private array.
          scf.for %i = %c0 to %c2 step %c1 {
            %later = arith.addi %i, %c1 : index
            %moved = memref.load %recent[%later] : memref<3xi32, #gpu.address_space<private>>
            memref.store %moved, %recent[%i] : memref<3xi32, #gpu.address_space<private>>
          }
          memref.store %x, %recent[%c2] : memref<3xi32, #gpu.address_space<private>>
          %oldest = memref.load %recent[%c0] : memref<3xi32, #gpu.address_space<private>>
          %sum = memref.load %out[%t, %c1] : memref<2x4xi32>
          %term = arith.muli %x, %oldest : i32
          %next = arith.addi %sum, %term : i32
          memref.store %next, %out[%t, %c1] : memref<2x4xi32>
          memref.store %sum, %out[%t, %c2] : memref<2x4xi32>
        }
      }
      gpu.return
    }
  }

  func.func @run(%in: memref<2x4xi32>, %out: memref<2x4xi32>, %n: index) {
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    gpu.launch_func @kernels::@accumulate blocks in (%c1, %c1, %c1) threads in (%c2, %c1, %c1)
        args(%in : memref<2x4xi32>, %out : memref<2x4xi32>, %n : index)
    %shown = memref.cast %out : memref<2x4xi32> to memref<*xi32>
    call @printMemrefI32(%shown) : (memref<*xi32>) -> ()
    return
  }

  func.func @main() {
    %c0 = arith.constant 0 : index
    %c4 = arith.constant 4 : index
    %a = memref.get_global @first : memref<2x4xi32>
    %b = memref.get_global @second : memref<2x4xi32>
    call @run(%a, %b, %c4) : (memref<2x4xi32>, memref<2x4xi32>, index) -> ()
    call @run(%a, %a, %c4) : (memref<2x4xi32>, memref<2x4xi32>, index) -> ()
    call @run(%a, %b, %c0) : (memref<2x4xi32>, memref<2x4xi32>, index) -> ()
    return
  }
}
