// Loops whose bounds lie at the ends of their type, signed and unsigned. Each runs with constant
// bounds, which the optimiser counts, and with the same bounds from memory.
module attributes {gpu.container_module} {
  func.func private @printMemrefI32(memref<*xi32>)
  memref.global "private" constant @bounds : memref<3xi32> = dense<[2147483640, -2147483648, -9]>
  gpu.module @kernels {
    func.func @signed(%lower: i32, %upper: i32, %step: i32) -> i32 {
      %four = arith.constant 4 : i32
      %r = scf.for %i = %lower to %upper step %step iter_args(%sum = %four) -> i32 : i32 {
        %quotient = arith.divsi %i, %four : i32
        %remainder = arith.remsi %i, %four : i32
        %both = arith.xori %quotient, %remainder : i32
        %next = arith.addi %sum, %both : i32
        scf.yield %next : i32
      }
      return %r : i32
    }
    func.func @unsigned(%lower: i32, %upper: i32, %step: i32) -> i32 {
      %zero = arith.constant 0 : i32
      %r = scf.for unsigned %i = %lower to %upper step %step iter_args(%sum = %zero) -> i32 : i32 {
        %magnitude = arith.maxsi %i, %step : i32
        %next = arith.addi %sum, %magnitude : i32
        scf.yield %next : i32
      }
      return %r : i32
    }
    func.func @row(%high: i32, %low: i32, %minus: i32, %out: memref<2x7xi32>, %row: index) {
      %c0 = arith.constant 0 : index
      %two = arith.constant 2 : i32
      %six = arith.constant 6 : i32
      %top = arith.addi %high, %six : i32
      %above_low = arith.addi %low, %six : i32
      %minus_three = arith.addi %minus, %six : i32
      %huge = arith.constant 1073741824 : i32
      %a = func.call @signed(%high, %top, %two) : (i32, i32, i32) -> i32
      %b = func.call @signed(%low, %above_low, %two) : (i32, i32, i32) -> i32
      %c = func.call @signed(%minus, %six, %two) : (i32, i32, i32) -> i32
      %d = func.call @signed(%low, %huge, %huge) : (i32, i32, i32) -> i32
      %e = func.call @unsigned(%high, %above_low, %two) : (i32, i32, i32) -> i32
      %f = func.call @unsigned(%minus, %six, %two) : (i32, i32, i32) -> i32
      %g = func.call @unsigned(%minus, %minus_three, %two) : (i32, i32, i32) -> i32
      %all = vector.from_elements %a, %b, %c, %d, %e, %f, %g : vector<7xi32>
      vector.store %all, %out[%row, %c0] : memref<2x7xi32>, vector<7xi32>
      return
    }
    gpu.func @limits(%in: memref<3xi32>, %out: memref<2x7xi32>) kernel {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      %high = arith.constant 2147483640 : i32
      %low = arith.constant -2147483648 : i32
      %minus = arith.constant -9 : i32
      func.call @row(%high, %low, %minus, %out, %c0) : (i32, i32, i32, memref<2x7xi32>, index) -> ()
      %x = memref.load %in[%c0] : memref<3xi32>
      %y = memref.load %in[%c1] : memref<3xi32>
      %z = memref.load %in[%c2] : memref<3xi32>
      func.call @row(%x, %y, %z, %out, %c1) : (i32, i32, i32, memref<2x7xi32>, index) -> ()
      gpu.return
    }
  }

  func.func @main() {
    %c1 = arith.constant 1 : index
    %in = memref.get_global @bounds : memref<3xi32>
    %out = memref.alloc() : memref<2x7xi32>
    gpu.launch_func @kernels::@limits blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
        args(%in : memref<3xi32>, %out : memref<2x7xi32>)
    %shown = memref.cast %out : memref<2x7xi32> to memref<*xi32>
    call @printMemrefI32(%shown) : (memref<*xi32>) -> ()
    return
  }
}
