// RUN: tuff-opt %s --canonicalize | FileCheck %s

// CHECK-LABEL: @constant_choices(
// CHECK-NEXT: return %arg1
func.func @constant_choices(%x: i32, %y: i32) -> i32 {
  %c2 = arith.constant 2 : index
  %small = arith.cmpi slt, %c2, %c2 : index
  %r = scf.if %small -> i32 {
    scf.yield %x : i32
  } else {
    %s = scf.index_switch %c2 -> i32
    case 1 { scf.yield %x : i32 }
    case 2 { scf.yield %y : i32 }
    default { scf.yield %x : i32 }
    scf.yield %s : i32
  }
  return %r : i32
}

// The last loop's counter wraps, so it does not run just once.
// CHECK-LABEL: @short_loops(
// CHECK-NOT: scf.for
// CHECK: vector.print %c120_i8
// CHECK-NEXT: scf.for %{{.*}} = %c120_i8 to %c127_i8 step %c120_i8
func.func @short_loops() {
  %c7 = arith.constant 7 : i8
  %c120 = arith.constant 120 : i8
  %c127 = arith.constant 127 : i8
  scf.for %i = %c127 to %c120 step %c7 : i8 { vector.print %i : i8 }
  scf.for %i = %c120 to %c127 step %c7 : i8 { vector.print %i : i8 }
  scf.for %i = %c120 to %c127 step %c120 : i8 { vector.print %i : i8 }
  return
}

// One value never changes, and one feeds only itself.
// CHECK-LABEL: @carried(
// CHECK-NEXT: %[[R:.*]] = scf.for {{.*}} iter_args(%[[SUM:[^ ]*]] = %arg1) -> (f32)
// CHECK-NEXT:   %[[NEXT:.*]] = arith.addf %[[SUM]], %arg1
// CHECK-NEXT:   scf.yield %[[NEXT]] : f32
// CHECK: return %[[R]], %arg1
func.func @carried(%n: index, %x: f32, %end: index) -> (f32, f32) {
  %r:3 = scf.for %i = %n to %end step %n iter_args(%same = %x, %idle = %x, %sum = %x)
      -> (f32, f32, f32) {
    %spun = arith.mulf %idle, %sum : f32
    %next = arith.addf %sum, %same : f32
    scf.yield %same, %spun, %next : f32, f32, f32
  }
  return %r#2, %r#0 : f32, f32
}

// CHECK-LABEL: @dead(
// CHECK-NEXT: %[[CHOSEN:.*]] = arith.select %arg0, %arg2, %arg3
// CHECK-NEXT: memref.store %[[CHOSEN]]
// CHECK-NEXT: return
func.func @dead(%c: i1, %m: memref<f32>, %x: f32, %y: f32) {
  %r:2 = scf.if %c -> (f32, f32) {
    %unused = memref.load %m[] : memref<f32>
    scf.yield %x, %unused : f32, f32
  } else {
    scf.yield %y, %y : f32, f32
  }
  memref.store %r#0, %m[] : memref<f32>
  return
}
