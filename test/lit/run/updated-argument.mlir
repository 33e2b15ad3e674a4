// An argument that kernels read and a copy updates stays on the device from call to call.
// RUN: tuff-run %s --entry ones --output %t.npy
// RUN: tuff-run %s --input %t.npy --input %t.npy --profile 2>&1 | FileCheck %s
// CHECK-DAG: {{^}}11{{$}}
// CHECK-DAG: upload {{.*}} 524288 0{{$}}
// CHECK-DAG: download {{.*}} 0 262144{{$}}
func.func @ones() -> tensor<65536xi32> {
  %ones = arith.constant dense<1> : tensor<65536xi32>
  return %ones : tensor<65536xi32>
}

func.func @step(%x: memref<65536xi32>, %y: memref<65536xi32>) {
  linalg.add ins(%x, %y : memref<65536xi32>, memref<65536xi32>) outs(%y : memref<65536xi32>)
  return
}

func.func @main(%x: memref<65536xi32>, %y: memref<65536xi32>) -> i32 {
  affine.for %i = 0 to 10 {
    func.call @step(%x, %y) : (memref<65536xi32>, memref<65536xi32>) -> ()
  }
  %last = affine.load %y[65535] : memref<65536xi32>
  return %last : i32
}
