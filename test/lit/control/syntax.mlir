// Every op of cf, scf and affine reads the same to tuff and to upstream, in both forms.
// REQUIRES: mlir-opt
// RUN: mlir-opt %s --mlir-print-op-generic -o %t.generic
// RUN: tuff-opt %s | mlir-opt --mlir-print-op-generic | diff - %t.generic
// RUN: tuff-opt %s --mlir-print-op-generic | mlir-opt --mlir-print-op-generic | diff - %t.generic
// RUN: tuff-opt %t.generic | mlir-opt --mlir-print-op-generic | diff - %t.generic
// RUN: mlir-opt %s | tuff-opt | mlir-opt --mlir-print-op-generic | diff - %t.generic

func.func @cf(%arg0: i1, %arg1: i32, %arg2: f32) {
  cf.assert %arg0, "m" {note}
  cf.cond_br %arg0 weights([1, 2]), ^bb1(%arg1 : i32), ^bb4 {note}
^bb1(%0: i32):
  cf.switch %arg1 : i32, [
    default: ^bb4,
    -4: ^bb1(%arg1 : i32),
    7: ^bb2(%arg1, %arg2 : i32, f32)
  ] {note}
^bb2(%1: i32, %2: f32):
  cf.switch %arg1 : i32, [
    default: ^bb1(%arg1 : i32)]
^bb3:
  cf.br ^bb1(%arg1 : i32) {note}
^bb4:
  return
}
func.func @scf(%arg0: i1, %arg1: i32, %arg2: f32, %arg3: index) {
  %0 = scf.for unsigned %arg4 = %arg1 to %arg1 step %arg1 iter_args(%arg5 = %arg2) -> (f32)  : i32 {
    scf.yield {b} %arg5 : f32
  } {note}
  scf.for %arg4 = %arg1 to %arg1 step %arg1  : i32 {
  }
  %1 = scf.execute_region -> f32 no_inline {
    scf.yield %arg2 : f32
  } {note}
  %2 = scf.if %arg0 -> (f32) {
    scf.yield %arg2 : f32
  } else {
    scf.yield %arg2 : f32
  } {note}
  %3 = scf.index_switch %arg3 {note} -> f32
  case 1 {
    scf.yield %arg2 : f32
  }
  case -2 {
    scf.yield %arg2 : f32
  }
  default {
    scf.yield %arg2 : f32
  }
  scf.index_switch %arg3
  case 1 {
    scf.yield
  }
  default {
  }
  %4 = scf.while (%arg4 = %arg1) : (i32) -> f32 {
    scf.condition(%arg0) {note} %arg2 : f32
  } do {
  ^bb0(%arg4: f32):
    scf.yield %arg1 : i32
  } attributes {note}
  scf.while : () -> () {
    scf.condition(%arg0)
  } do {
    scf.yield
  }
  %5 = scf.parallel (%arg4, %arg5) = (%arg3, %arg3) to (%arg3, %arg3) step (%arg3, %arg3) init (%arg2) -> f32 {
    scf.reduce(%arg2 : f32) {
    ^bb0(%arg6: f32, %arg7: f32):
      scf.reduce.return %arg6 {note} : f32
    } {note}
  } {note}
  scf.parallel (%arg4) = (%arg3) to (%arg3) step (%arg3) {
    scf.reduce
  }
  scf.forall (%arg4, %arg5) in (%arg3, 4) {
  } {mapping = [#gpu.block<x>, #gpu.block<y>]}
  scf.forall (%arg4, %arg5) = (1, %arg3) to (%arg3, 4) step (2, 1) {
  }
  return
}
func.func @aff(%arg0: memref<?x?xf32>, %arg1: f32, %arg2: index) {
  %0 = affine.apply affine_map<(d0)[s0] -> (d0 + s0)>(%arg2)[%arg2] {note}
  %1 = affine.min affine_map<()[s0] -> (3, s0)>()[%arg2] {note}
  %2 = affine.for %arg3 = max affine_map<(d0)[s0] -> (d0, s0)>(%arg2)[%arg2] to %arg2 step 2 iter_args(%arg4 = %arg1) -> (f32) {
    %6 = affine.load %arg0[%arg3 + 1, symbol(%arg2)] {note} : memref<?x?xf32>
    affine.store %6, %arg0[%arg3, 0] : memref<?x?xf32>
    %7 = affine.vector_load %arg0[%arg3, %arg3] : memref<?x?xf32>, vector<4xf32>
    affine.vector_store %7, %arg0[%arg3, %arg3] : memref<?x?xf32>, vector<4xf32>
    affine.prefetch %arg0[%arg3, 3], read, locality<3>, data {note} : memref<?x?xf32>
    %8 = affine.if affine_set<(d0)[s0] : (d0 - s0 >= 0)>(%arg3)[%arg2] -> f32 {
      affine.yield %arg1 : f32
    } else {
      affine.yield {note} %arg1 : f32
    } {note}
    affine.yield %8 : f32
  } {note}
  affine.for %arg3 = -1 to affine_map<(d0) -> (d0)>(%arg2) {
  }
  %3:2 = affine.parallel (%arg3, %arg4) = (0, max(%arg2, 1, %arg2)) to (min(%arg2 + 1, 7), symbol(%0)) step (2, 1) reduce ("addf", "maximumf") -> (f32, f32) {
    affine.yield %arg1, %arg1 : f32, f32
  } {note}
  %4:3 = affine.delinearize_index %arg2 into (%arg2, 4) {note} : index, index, index
  %6 = affine.linearize_index [%arg2, %arg2] by (3) : index
  %5 = affine.linearize_index disjoint [%arg2, %arg2] by (3, %arg2) {note} : index
  return
}
