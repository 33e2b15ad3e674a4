// RUN: tuff-opt %s --offload-parallel-loops --target=vulkan1.1 --verify-diagnostics | FileCheck %s

func.func private @external()

// The inner loop can still go.
// CHECK-LABEL: @prints(
// CHECK: scf.parallel
// CHECK:   gpu.launch
// CHECK:   vector.print
func.func @prints(%m: memref<4x4xf32>, %x: f32) {
  scf.forall (%i) in (4) {
    scf.forall (%j) in (4) {
      memref.store %x, %m[%i, %j] : memref<4x4xf32>
    }
    // expected-remark @below {{stays on the host: 'vector.print' op prints}}
    vector.print %i : index
  }
  return
}

// CHECK-LABEL: @stays(
// CHECK-NOT: gpu.launch
func.func @stays(%m: memref<4xf64>, %x: f64, %indices: memref<4xindex>, %n: index) {
  scf.forall (%i) in (4) {
    // expected-remark @below {{calls a function that has no body}}
    func.call @external() : () -> ()
  }
  scf.forall (%i) in (4) {
    // expected-remark @below {{needs shaderFloat64}}
    memref.store %x, %m[%i] : memref<4xf64>
  }
  scf.forall (%i) in (4) {
    %product = arith.muli %i, %n : index
    // expected-remark @below {{uses an index that may need more than 32 bits}}
    memref.store %product, %indices[%i] : memref<4xindex>
  }
  return
}
