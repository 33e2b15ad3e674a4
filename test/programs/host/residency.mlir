// Host and device take turns on buffers that are larger than one transfer: single stores, fills and
// copies of parts, between launches. Each step is followed by a sample.
func.func @add(%data: memref<?xi32, strided<[1], offset: ?>>, %amount: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c1000 = arith.constant 1000 : index
  %size = memref.dim %data, %c0 : memref<?xi32, strided<[1], offset: ?>>
  %groups = arith.divui %size, %c1000 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %groups, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    scf.for %i = %bx to %size step %gx {
      %old = memref.load %data[%i] : memref<?xi32, strided<[1], offset: ?>>
      %new = arith.addi %old, %amount : i32
      memref.store %new, %data[%i] : memref<?xi32, strided<[1], offset: ?>>
    }
    gpu.terminator
  }
  return
}

func.func @part(%all: memref<80000xi32>, %from: index, %size: index) -> memref<?xi32, strided<[1], offset: ?>> {
  %part = memref.subview %all[%from] [%size] [1] : memref<80000xi32> to memref<?xi32, strided<[1], offset: ?>>
  return %part : memref<?xi32, strided<[1], offset: ?>>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c7 = arith.constant 7 : index
  %steps = arith.constant 60 : index
  %stride = arith.constant 997 : index
  %thousand = arith.constant 1000 : index
  %half = arith.constant 40000 : index
  %size = arith.constant 80000 : index
  %zero = arith.constant 0 : i32
  %seed = arith.constant 12345 : i32
  %factor = arith.constant 1664525 : i32
  %increment = arith.constant 1013904223 : i32
  %c8_i32 = arith.constant 8 : i32

  %a = memref.alloc() : memref<80000xi32>
  %b = gpu.alloc () : memref<80000xi32>
  gpu.memset %a, %seed : memref<80000xi32>, i32
  gpu.memset %b, %factor : memref<80000xi32>, i32

  %last:2 = scf.for %step = %c0 to %steps step %c1 iter_args(%old = %seed, %seen = %zero) -> (i32, i32) {
    %scaled = arith.muli %old, %factor : i32
    %new = arith.addi %scaled, %increment : i32
    %high = arith.shrui %new, %c8_i32 : i32
    %random = arith.index_cast %high : i32 to index
    %from = arith.remui %random, %half : index
    %rest = arith.divui %random, %c7 : index
    %other_from = arith.remui %rest, %half : index
    %count = arith.remui %rest, %c3 : index
    %is_long = arith.cmpi ne, %count, %c0 : index
    %length = arith.select %is_long, %half, %thousand : index
    %side = arith.remui %rest, %c2 : index
    %is_a = arith.cmpi eq, %side, %c0 : index
    %this = arith.select %is_a, %a, %b : memref<80000xi32>
    %that = arith.select %is_a, %b, %a : memref<80000xi32>
    %here = func.call @part(%this, %from, %length) : (memref<80000xi32>, index, index) -> memref<?xi32, strided<[1], offset: ?>>
    %there = func.call @part(%that, %other_from, %length) : (memref<80000xi32>, index, index) -> memref<?xi32, strided<[1], offset: ?>>

    %action = arith.remui %random, %c7 : index
    scf.index_switch %action
    case 0 {
      memref.store %new, %this[%from] : memref<80000xi32>
      scf.yield
    }
    case 1 {
      gpu.memset %here, %new : memref<?xi32, strided<[1], offset: ?>>, i32
      scf.yield
    }
    case 2 {
      gpu.memcpy %here, %there : memref<?xi32, strided<[1], offset: ?>>, memref<?xi32, strided<[1], offset: ?>>
      scf.yield
    }
    case 3 {
      memref.copy %that, %this : memref<80000xi32> to memref<80000xi32>
      scf.yield
    }
    default {
      func.call @add(%here, %new) : (memref<?xi32, strided<[1], offset: ?>>, i32) -> ()
    }

    %sample = memref.load %that[%from] : memref<80000xi32>
    %mixed = arith.muli %seen, %factor : i32
    %next = arith.addi %mixed, %sample : i32
    scf.yield %new, %next : i32, i32
  }
  vector.print %last#1 : i32

  %total = scf.for %i = %c0 to %size step %stride iter_args(%seen = %zero) -> i32 {
    %x = memref.load %a[%i] : memref<80000xi32>
    %y = memref.load %b[%i] : memref<80000xi32>
    %mixed = arith.muli %seen, %factor : i32
    %both = arith.subi %x, %y : i32
    %next = arith.addi %mixed, %both : i32
    scf.yield %next : i32
  }
  vector.print %total : i32
  memref.dealloc %a : memref<80000xi32>
  gpu.dealloc %b : memref<80000xi32>
  return
}
