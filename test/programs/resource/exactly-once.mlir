// Loads, stores and atomics through a divergent descriptor, under a divergent branch and in a loop
// with a divergent exit. One that ran twice, or not at all, would change a count.
!table = memref<3xmemref<?xi32>>

func.func @zeros(%size: index) -> memref<?xi32> {
  %zero = arith.constant 0 : i32
  %data = memref.alloc(%size) : memref<?xi32>
  affine.for %i = 0 to %size {
    memref.store %zero, %data[%i] : memref<?xi32>
  }
  return %data : memref<?xi32>
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c5 = arith.constant 5 : index
  %c32 = arith.constant 32 : index
  %tables = memref.alloca() : !table
  affine.for %t = 0 to 3 {
    %size = affine.apply affine_map<(t) -> (33 + t)>(%t)
    %data = func.call @zeros(%size) : (index) -> memref<?xi32>
    memref.store %data, %tables[%t] : !table
  }
  %whole = memref.alloc() : memref<32xi1>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%i, %ty, %tz) in (%sx = %c32, %sy = %c1, %sz = %c1) {
    %one = arith.constant 1 : i32
    %trips = arith.remui %i, %c5 : index
    scf.for %k = %c0 to %trips step %c1 {
      %mixed = arith.addi %i, %k : index
      %t = arith.remui %mixed, %c3 : index
      %takes_part = arith.cmpi ne, %mixed, %c5 : index
      scf.if %takes_part {
        %data = memref.load %tables[%t] : !table
        %old = memref.load %data[%i] : memref<?xi32>
        %new = arith.addi %old, %one : i32
        memref.store %new, %data[%i] : memref<?xi32>
        %size = memref.dim %data, %c0 : memref<?xi32>
        %last = arith.subi %size, %c1 : index
        %before = memref.atomic_rmw addi %new, %data[%last] : (i32, memref<?xi32>) -> i32
        // Never true, but a result that is used makes the atomic order the accesses around it.
        %none = arith.constant -1 : i32
        %is_impossible = arith.cmpi eq, %before, %none : i32
        scf.if %is_impossible {
          memref.store %none, %data[%i] : memref<?xi32>
        }
      }
    }
    // The lanes are together again afterwards.
    %lanes = gpu.subgroup_reduce add %one : (i32) -> i32
    %size = gpu.subgroup_size : index
    %present = arith.minui %size, %c32 : index
    %expected = arith.index_cast %present : index to i32
    %all = arith.cmpi eq, %lanes, %expected : i32
    memref.store %all, %whole[%i] : memref<32xi1>
    gpu.terminator
  }
  %pad = arith.constant -1 : i32
  affine.for %t = 0 to 3 {
    %data = memref.load %tables[%t] : !table
    %counts = vector.transfer_read %data[%c0], %pad : memref<?xi32>, vector<35xi32>
    vector.print %counts : vector<35xi32>
  }
  %true = arith.constant true
  %rejoined = affine.for %i = 0 to 32 iter_args(%so_far = %true) -> i1 {
    %this = memref.load %whole[%i] : memref<32xi1>
    %both = arith.andi %so_far, %this : i1
    affine.yield %both : i1
  }
  vector.print %rejoined : i1
  return
}
