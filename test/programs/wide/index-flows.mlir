// Indices past 32 bits: captured, loaded, counted by loops, switched on, stored and printed.
memref.global "private" @large : memref<4xindex> = dense<[5000000000, -3, 4294967296, 2147483647]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %large = memref.get_global @large : memref<4xindex>
  %seed = memref.load %large[%c0] : memref<4xindex>
  %far = memref.load %large[%c2] : memref<4xindex>
  %out = memref.alloca() : memref<6x4xindex>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%i, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %x = memref.load %large[%i] : memref<4xindex>
    %least = arith.minsi %x, %seed : index
    memref.store %least, %out[%c0, %i] : memref<6x4xindex>

    %end = arith.addi %x, %c4 : index
    %sum = scf.for %k = %x to %end step %c3 iter_args(%so_far = %seed) -> index {
      %next = arith.addi %so_far, %k : index
      scf.yield %next : index
    }
    memref.store %sum, %out[%c1, %i] : memref<6x4xindex>

    %power = scf.while (%p = %c1) : (index) -> index {
      %is_below = arith.cmpi slt, %p, %x : index
      scf.condition(%is_below) %p : index
    } do {
    ^bb0(%p: index):
      %twice = arith.muli %p, %c2 : index
      scf.yield %twice : index
    }
    memref.store %power, %out[%c2, %i] : memref<6x4xindex>

    %chosen = scf.index_switch %x -> index
    case 7 {
      scf.yield %c1 : index
    }
    case 4294967296 {
      scf.yield %seed : index
    }
    default {
      scf.yield %c2 : index
    }
    memref.store %chosen, %out[%c3, %i] : memref<6x4xindex>

    %billion = arith.constant 1000000000 : index
    %last = scf.for %k = %i to %far step %billion iter_args(%earlier = %c0) -> index {
      scf.yield %k : index
    }
    %c5 = arith.constant 5 : index
    memref.store %last, %out[%c5, %i] : memref<6x4xindex>

    %is_first = arith.cmpi eq, %i, %c0 : index
    scf.if %is_first {
      %all = vector.load %large[%c0] : memref<4xindex>, vector<4xindex>
      %squares = arith.muli %all, %all : vector<4xindex>
      vector.store %squares, %out[%c4, %c0] : memref<6x4xindex>, vector<4xindex>
      gpu.printf "%ld\n", %sum : index
    }
    gpu.terminator
  }
  affine.for %i = 0 to 6 {
    %row = vector.load %out[%i, %c0] : memref<6x4xindex>, vector<4xindex>
    vector.print %row : vector<4xindex>
  }
  return
}
