// The interpreter's subgroups, at sizes that the test machine's device does not have.
// RUN: tuff-run %s --check --subgroup-size=1 | FileCheck %s --check-prefix=ONE
// RUN: tuff-run %s --check --subgroup-size=4 | FileCheck %s --check-prefix=FOUR
// RUN: tuff-run %s --check --subgroup-size=128 | FileCheck %s --check-prefix=ALL

// The rows: a scan of the thread numbers, the odd lanes before each lane, and the threads that
// take part in its last iteration of a loop that thread n runs n / 2 + 1 times.
// ONE:       ( 0, 1, 2, 3, 4, 5 )
// ONE-NEXT:  ( 0, 0, 0, 0, 0, 0 )
// ONE-NEXT:  ( 1, 1, 1, 1, 1, 1 )
// FOUR:      ( 0, 1, 3, 6, 4, 9 )
// FOUR-NEXT: ( 0, 0, 1, 1, 0, 0 )
// FOUR-NEXT: ( 4, 4, 2, 2, 2, 2 )
// ALL:       ( 0, 1, 3, 6, 10, 15 )
// ALL-NEXT:  ( 0, 0, 1, 1, 2, 2 )
// ALL-NEXT:  ( 6, 6, 4, 4, 2, 2 )
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c6 = arith.constant 6 : index
  %one = arith.constant 1 : i32
  %out = memref.alloca() : memref<3x6xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c6, %sy = %c1, %sz = %c1) {
    %id = arith.index_cast %tx : index to i32
    %scan = spirv.GroupNonUniformIAdd <Subgroup> <InclusiveScan> %id : i32 -> i32
    memref.store %scan, %out[%c0, %tx] : memref<3x6xi32>

    %is_odd = arith.trunci %id : i32 to i1
    %odd = spirv.GroupNonUniformBallot <Subgroup> %is_odd : vector<4xi32>
    %before = spirv.GroupNonUniformBallotBitCount <Subgroup> <ExclusiveScan> %odd : vector<4xi32> -> i32
    memref.store %before, %out[%c1, %tx] : memref<3x6xi32>

    %last = arith.divui %tx, %c2 : index
    cf.br ^loop(%c0 : index)
  ^loop(%i: index):
    %present = gpu.subgroup_reduce add %one : (i32) -> i32
    %next = arith.addi %i, %c1 : index
    %more = arith.cmpi ult, %i, %last : index
    cf.cond_br %more, ^loop(%next : index), ^done
  ^done:
    memref.store %present, %out[%c2, %tx] : memref<3x6xi32>
    gpu.terminator
  }
  scf.for %row = %c0 to %c3 step %c1 {
    %values = vector.load %out[%row, %c0] : memref<3x6xi32>, vector<6xi32>
    vector.print %values : vector<6xi32>
  }
  return
}
