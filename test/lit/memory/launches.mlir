// RUN: tuff-opt --complete-kernel-arguments --analyze-launches %s | FileCheck %s
// RUN: %if mlir-opt %{ tuff-opt --complete-kernel-arguments --analyze-launches %s | mlir-opt %}

module attributes {gpu.container_module} {
  // CHECK: memref.global @kernels_count : memref<i32> = dense<0>
  gpu.module @kernels {
    memref.global @count : memref<i32> = dense<0>

    // CHECK: @apart(%arg0: memref<?xf32> {llvm.noalias, tuff.alignment = 16 : i32}, %arg1: memref<?xf32> {llvm.noalias}) kernel attributes {tuff.grid_fits}
    gpu.func @apart(%a: memref<?xf32>, %b: memref<?xf32>) kernel {
      gpu.return
    }

    // One launch of two passes the same buffer twice, on a grid past the limit.
    // CHECK: @sometimes_same(%arg0: memref<?xf32> {tuff.alignment = 16 : i32}, %arg1: memref<?xf32>) kernel {
    gpu.func @sometimes_same(%a: memref<?xf32>, %b: memref<?xf32>) kernel {
      gpu.return
    }

    // A memref from elsewhere may be any other.
    // CHECK: @unknown(%arg0: memref<?xf32> {tuff.alignment = 16 : i32}, %arg1: memref<?xf32>) kernel {
    gpu.func @unknown(%a: memref<?xf32>, %b: memref<?xf32>) kernel {
      gpu.return
    }

    // CHECK: @never_launched(%arg0: memref<?xf32>) kernel {
    gpu.func @never_launched(%a: memref<?xf32>) kernel {
      gpu.return
    }

    // CHECK: @completed(%arg0: memref<?xf32, strided<[?], offset: ?>> {{.*}}, %arg1: memref<i32> {{.*}}tuff.stands_for = @count})
    gpu.func @completed(%any: memref<*xf32>) kernel {
      %count = memref.get_global @count : memref<i32>
      gpu.return
    }
  }

  func.func @main(%n: index, %foreign: memref<?xf32>) {
    %c1 = arith.constant 1 : index
    %huge = arith.constant 70000 : index
    %a = memref.alloc(%n) : memref<?xf32>
    %bytes = memref.alloc(%n) : memref<?xi8>
    %b = memref.view %bytes[%n][%n] : memref<?xi8> to memref<?xf32>
    %any = memref.cast %a : memref<?xf32> to memref<*xf32>
    gpu.launch_func @kernels::@apart blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
        args(%a : memref<?xf32>, %b : memref<?xf32>)
    gpu.launch_func @kernels::@sometimes_same blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
        args(%a : memref<?xf32>, %b : memref<?xf32>)
    gpu.launch_func @kernels::@sometimes_same blocks in (%c1, %huge, %c1) threads in (%c1, %c1, %c1)
        args(%a : memref<?xf32>, %a : memref<?xf32>)
    gpu.launch_func @kernels::@unknown blocks in (%n, %c1, %c1) threads in (%c1, %c1, %c1)
        args(%a : memref<?xf32>, %foreign : memref<?xf32>)
    // CHECK: %[[COUNT:.*]] = memref.get_global @kernels_count
    // CHECK: @kernels::@completed {{.*}}, %[[COUNT]] : memref<i32>)
    gpu.launch_func @kernels::@completed blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1)
        args(%any : memref<*xf32>)
    return
  }
}
