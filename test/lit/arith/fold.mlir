// RUN: tuff-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @integers
// CHECK-SAME: (%[[X:.*]]: i32, %[[Y:.*]]: i32)
// CHECK-DAG: %[[FIVE:.*]] = arith.constant 5 : i32
// CHECK-DAG: %[[FALSE:.*]] = arith.constant false
// CHECK: %[[SUM:.*]] = arith.addi %[[X]], %[[FIVE]] : i32
// CHECK: return %[[SUM]], %[[Y]], %[[X]], %[[FALSE]]
func.func @integers(%x: i32, %y: i32) -> (i32, i32, i32, i1) {
  %c0 = arith.constant 0 : i32
  %c2 = arith.constant 2 : i32
  %c7 = arith.constant 7 : i32
  %0 = arith.addi %c7, %x overflow<nsw> : i32
  %sum = arith.subi %0, %c2 : i32
  %1 = arith.addi %x, %y : i32
  %difference = arith.subi %1, %x : i32
  %2 = arith.extsi %x : i32 to i64
  %back = arith.trunci %2 : i64 to i32
  %never = arith.cmpi ugt, %c0, %x : i32
  return %sum, %difference, %back, %never : i32, i32, i32, i1
}

// Adding +0 changes -0, a product with 0 may be NaN, and a third is not exact.
// CHECK-LABEL: @floats
// CHECK-SAME: (%[[X:.*]]: f32)
// CHECK: %[[QUARTER:.*]] = arith.constant 2.5{{0*}}e-01
// CHECK: %[[A:.*]] = arith.addf %[[X]]
// CHECK: %[[B:.*]] = arith.mulf %[[X]]
// CHECK: %[[C:.*]] = arith.divf %[[X]]
// CHECK: %[[D:.*]] = arith.mulf %[[X]], %[[QUARTER]]
// CHECK: return %[[A]], %[[B]], %[[C]], %[[D]], %[[X]], %[[X]]
func.func @floats(%x: f32) -> (f32, f32, f32, f32, f32, f32) {
  %zero = arith.constant 0.0 : f32
  %minus_zero = arith.constant -0.0 : f32
  %three = arith.constant 3.0 : f32
  %four = arith.constant 4.0 : f32
  %0 = arith.addf %x, %zero : f32
  %1 = arith.mulf %x, %zero : f32
  %2 = arith.divf %x, %three : f32
  %3 = arith.divf %x, %four : f32
  %4 = arith.addf %x, %minus_zero : f32
  %5 = arith.addf %x, %zero fastmath<nsz> : f32
  return %0, %1, %2, %3, %4, %5 : f32, f32, f32, f32, f32, f32
}

// CHECK-LABEL: @lanes
// CHECK: arith.constant dense<[-128, 6]> : vector<2xi8>
func.func @lanes() -> vector<2xi8> {
  %0 = arith.constant dense<[64, 3]> : vector<2xi8>
  %1 = arith.constant dense<2> : vector<2xi8>
  %2 = arith.muli %0, %1 : vector<2xi8>
  return %2 : vector<2xi8>
}

// CHECK-LABEL: @undefined
// CHECK: arith.divui
func.func @undefined() -> i32 {
  %0 = arith.constant 0 : i32
  %1 = arith.constant 1 : i32
  %2 = arith.divui %1, %0 : i32
  return %2 : i32
}

// CHECK-LABEL: @host_index
// CHECK: arith.constant 4294967296 : index
func.func @host_index() -> index {
  %0 = arith.constant 65536 : index
  %1 = arith.muli %0, %0 : index
  return %1 : index
}

gpu.module @device {
  // CHECK-LABEL: @device_index
  // CHECK-SAME: (%[[X:.*]]: index)
  // CHECK: arith.addi %[[X]], %c4294967296
  func.func @device_index(%x: index) -> index {
    %0 = arith.constant 65536 : index
    %1 = arith.muli %0, %0 : index
    %2 = arith.addi %x, %1 : index
    return %2 : index
  }
}
