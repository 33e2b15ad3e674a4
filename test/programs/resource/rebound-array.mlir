// An array of buffers is launched again and again, while the host changes the scalars, an element's
// contents, the array itself, and what the kernel wrote.
func.func private @add(%rows: memref<24xmemref<1xi32>>, %which: index, %sum: memref<1xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %row = memref.load %rows[%which] : memref<24xmemref<1xi32>>
    %x = memref.load %row[%c0] : memref<1xi32>
    %old = memref.load %sum[%c0] : memref<1xi32>
    %new = arith.addi %old, %x : i32
    memref.store %new, %sum[%c0] : memref<1xi32>
    memref.store %new, %row[%c0] : memref<1xi32>
    gpu.terminator
  }
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %c6 = arith.constant 6 : index
  %c24 = arith.constant 24 : index
  %zero = arith.constant 0 : i32
  %thousand = arith.constant 1000 : i32
  %rows = memref.alloc() : memref<24xmemref<1xi32>>
  %sum = memref.alloc() : memref<1xi32>
  memref.store %zero, %sum[%c0] : memref<1xi32>
  scf.for %i = %c0 to %c24 step %c1 {
    %row = memref.alloc() : memref<1xi32>
    %value = arith.index_cast %i : index to i32
    memref.store %value, %row[%c0] : memref<1xi32>
    memref.store %row, %rows[%i] : memref<24xmemref<1xi32>>
  }
  scf.for %round = %c0 to %c6 step %c1 {
    scf.for %i = %c0 to %c4 step %c1 {
      func.call @add(%rows, %i, %sum) : (memref<24xmemref<1xi32>>, index, memref<1xi32>) -> ()
    }
    %first = memref.load %rows[%c1] : memref<24xmemref<1xi32>>
    scf.index_switch %round
    case 0 {
      memref.store %thousand, %first[%c0] : memref<1xi32>
      scf.yield
    }
    case 1 {
      %other = memref.load %rows[%c6] : memref<24xmemref<1xi32>>
      memref.store %other, %rows[%c1] : memref<24xmemref<1xi32>>
      scf.yield
    }
    case 2 {
      memref.store %zero, %sum[%c0] : memref<1xi32>
      scf.yield
    }
    default {
      %value = memref.load %first[%c0] : memref<1xi32>
      vector.print %value : i32
    }
    %total = memref.load %sum[%c0] : memref<1xi32>
    vector.print %total : i32
  }
  return
}
