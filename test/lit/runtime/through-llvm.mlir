// Upstream compiles the host code, and tuff the kernels.

// REQUIRES: mlir-opt, mlir-runner
// UNSUPPORTED: sanitizers
// RUN: tuff-opt %s --vulkan-pipeline --lower-vulkan-launches \
// RUN:   | mlir-opt --expand-strided-metadata --lower-affine --convert-vector-to-scf \
// RUN:       --convert-scf-to-cf --convert-to-llvm --reconcile-unrealized-casts \
// RUN:   | mlir-runner --entry-point-result=void \
// RUN:       --shared-libs=%lib/libtuff_mlir_runtime.so,%c_runner_utils | FileCheck %s
// RUN: tuff-run %s | FileCheck %s

memref.global "private" @step : memref<f32> = dense<0.0>

func.func private @set_step() attributes {tuff.initializer} {
  %global = memref.get_global @step : memref<f32>
  %old = memref.load %global[] : memref<f32>
  %half = arith.constant 0.5 : f32
  %new = arith.addf %old, %half : f32
  memref.store %new, %global[] : memref<f32>
  return
}

func.func @add(%view: memref<?xf32, strided<[?], offset: ?>>, %whole: i32) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %global = memref.get_global @step : memref<f32>
  %step = memref.load %global[] : memref<f32>
  %size = memref.dim %view, %c0 : memref<?xf32, strided<[?], offset: ?>>
  gpu.launch blocks(%i, %j, %k) in (%gx = %size, %gy = %c1, %gz = %c1)
             threads(%x, %y, %z) in (%bx = %c1, %by = %c1, %bz = %c1) {
    %old = memref.load %view[%i] : memref<?xf32, strided<[?], offset: ?>>
    %added = arith.sitofp %whole : i32 to f32
    %sum = arith.addf %old, %added : f32
    %new = arith.addf %sum, %step : f32
    memref.store %new, %view[%i] : memref<?xf32, strided<[?], offset: ?>>
    gpu.terminator
  }
  return
}

// CHECK: ( 10, 7.5, 10, 7.5, 10, 7.5 )
func.func @main() {
  %c0 = arith.constant 0 : index
  %ten = arith.constant 10.0 : f32
  %less = arith.constant -3 : i32
  %start = gpu.wait async
  %data, %made = gpu.alloc async [%start] () : memref<6xf32>
  %set = gpu.memset async [%made] %data, %ten : memref<6xf32>, f32
  gpu.wait [%set]
  %odd = memref.subview %data[1] [3] [2] : memref<6xf32> to memref<3xf32, strided<[2], offset: 1>>
  %view = memref.cast %odd : memref<3xf32, strided<[2], offset: 1>> to memref<?xf32, strided<[?], offset: ?>>
  call @add(%view, %less) : (memref<?xf32, strided<[?], offset: ?>>, i32) -> ()
  %host = memref.alloc() : memref<6xf32>
  gpu.memcpy %host, %data : memref<6xf32>, memref<6xf32>
  %all = vector.load %host[%c0] : memref<6xf32>, vector<6xf32>
  vector.print %all : vector<6xf32>
  gpu.dealloc %data : memref<6xf32>
  memref.dealloc %host : memref<6xf32>
  return
}
