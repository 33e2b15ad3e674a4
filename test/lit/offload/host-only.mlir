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
    // expected-remark @below {{may need more than 16 KiB for each thread}}
    %scratch = memref.alloc(%n) : memref<?xindex>
    memref.store %i, %scratch[%i] : memref<?xindex>
    memref.copy %scratch, %indices : memref<?xindex> to memref<4xindex>
  }
  scf.forall (%i) in (1) {
    // expected-remark @below {{frees memory that its iteration did not allocate}}
    memref.dealloc %indices : memref<4xindex>
  }
  scf.forall (%i) in (4) {
    // expected-remark @below {{passes on an allocation, which needs a heap}}
    %last = affine.for %k = 0 to %n iter_args(%earlier = %indices) -> memref<4xindex> {
      %copy = memref.alloc() : memref<4xindex>
      memref.copy %earlier, %copy : memref<4xindex> to memref<4xindex>
      affine.yield %copy : memref<4xindex>
    }
  }
  return
}
