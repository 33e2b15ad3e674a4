// Flags, modes and the irregular ops survive both forms, and upstream reads what tuff prints.
// REQUIRES: mlir-opt
// RUN: tuff-opt %s | FileCheck %s
// RUN: tuff-opt %s | mlir-opt --mlir-print-op-generic | tuff-opt | FileCheck %s
// RUN: tuff-opt %s --mlir-print-op-generic | mlir-opt | tuff-opt | FileCheck %s
func.func @ops(%i: i32, %f: f32, %x: index, %v: vector<2xi32>, %c: vector<2xi1>, %b: i1) {
  // CHECK: arith.addi %{{.*}} overflow<nsw,{{ ?}}nuw> : i32
  %0 = arith.addi %i, %i overflow<nsw, nuw> : i32
  // CHECK: arith.divsi %{{.*}} exact : i32
  %1 = arith.divsi %i, %i exact : i32
  // CHECK: arith.trunci %{{.*}} overflow<nsw> : i32 to i8
  %2 = arith.trunci %i overflow<nsw> : i32 to i8
  // CHECK: arith.truncf %{{.*}} downward fastmath<nnan,ninf> : f32 to f16
  %3 = arith.truncf %f downward fastmath<nnan,ninf> : f32 to f16
  // CHECK: arith.truncf %{{.*}} to_nearest_even : f32 to bf16
  %4 = arith.truncf %f to_nearest_even : f32 to bf16
  // CHECK: arith.cmpf true, %{{.*}} fastmath<fast> : f32
  %5 = arith.cmpf true, %f, %f fastmath<fast> : f32
  // CHECK: arith.addui_extended %{{.*}} : vector<2xi32>, vector<2xi1>
  %6:2 = arith.addui_extended %v, %v : vector<2xi32>, vector<2xi1>
  // CHECK: arith.select %{{.*}} : vector<2xi1>, vector<2xi32>
  %7 = arith.select %c, %v, %v : vector<2xi1>, vector<2xi32>
  // CHECK: arith.select %{{[^:]*}} : vector<2xi32>
  %8 = arith.select %b, %v, %v : vector<2xi32>
  // CHECK: math.clampf %{{.*}} to{{ ?}}[%{{.*}}, %{{.*}}] fastmath<afn> : f32
  %9 = math.clampf %f to [%f, %f] fastmath<afn> : f32
  // CHECK: math.sincos %{{.*}} : f32
  %10:2 = math.sincos %f : f32
  // CHECK: math.fpowi %{{.*}} : f32, i32
  %11 = math.fpowi %f, %i : f32, i32
  // CHECK: index.cmp slt(%{{.*}}, %{{.*}})
  %12 = index.cmp slt(%x, %x)
  // CHECK: index.sizeof
  %13 = index.sizeof
  // CHECK: index.bool.constant true
  %14 = index.bool.constant true
  // CHECK: index.constant {tuff.note} -4
  %15 = index.constant {tuff.note} -4
  // CHECK: ub.poison{{.*}}: i32
  %16 = ub.poison <#ub.poison> : i32
  // CHECK: ub.unreachable
  ub.unreachable
}
