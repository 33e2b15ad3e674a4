// RUN: tuff-opt %s --vulkan-pipeline=until=emit-kernels --verify-each -o %t
// RUN: FileCheck %s --implicit-check-not=tuff.unordered < %t
// RUN: tuff-opt %t --order-launches -o %t.again
// RUN: tuff-opt %t | diff - %t.again

ml_program.global private @w(#ml_program.extern<tensor<16x64xf32>>) : tensor<16x64xf32>

// The third product needs neither of the others. It takes its weights along, and joins the first.

// CHECK-LABEL: func.func @small
// CHECK:         memref.get_global @w
// CHECK:         tuff.label = "matvec 32x64 f32 and matvec 16x64 f32"
// CHECK:         tuff.label = "matvec 8x32 f32"
func.func @small(%x: tensor<64xf32>, %a: tensor<32x64xf32>, %b: tensor<8x32xf32>,
                 %h0: tensor<32xf32>, %y0: tensor<8xf32>, %z0: tensor<16xf32>)
    -> (tensor<8xf32>, tensor<16xf32>) {
  %h = linalg.matvec ins(%a, %x : tensor<32x64xf32>, tensor<64xf32>) outs(%h0 : tensor<32xf32>) -> tensor<32xf32>
  %y = linalg.matvec ins(%b, %h : tensor<8x32xf32>, tensor<32xf32>) outs(%y0 : tensor<8xf32>) -> tensor<8xf32>
  %w = ml_program.global_load_const @w : tensor<16x64xf32>
  %z = linalg.matvec ins(%w, %x : tensor<16x64xf32>, tensor<64xf32>) outs(%z0 : tensor<16xf32>) -> tensor<16xf32>
  return %y, %z : tensor<8xf32>, tensor<16xf32>
}

// CHECK-LABEL: func.func @asserted
// CHECK:         tuff.label = "matvec 8x32
// CHECK:         cf.assert
// CHECK:         tuff.label = "matvec 16x64
func.func @asserted(%x: tensor<64xf32>, %a: tensor<32x64xf32>, %b: tensor<8x32xf32>, %may: i1,
                    %h0: tensor<32xf32>, %y0: tensor<8xf32>, %z0: tensor<16xf32>)
    -> (tensor<8xf32>, tensor<16xf32>) {
  %h = linalg.matvec ins(%a, %x : tensor<32x64xf32>, tensor<64xf32>) outs(%h0 : tensor<32xf32>) -> tensor<32xf32>
  %y = linalg.matvec ins(%b, %h : tensor<8x32xf32>, tensor<32xf32>) outs(%y0 : tensor<8xf32>) -> tensor<8xf32>
  cf.assert %may, "not allowed"
  %w = ml_program.global_load_const @w : tensor<16x64xf32>
  %z = linalg.matvec ins(%w, %x : tensor<16x64xf32>, tensor<64xf32>) outs(%z0 : tensor<16xf32>) -> tensor<16xf32>
  return %y, %z : tensor<8xf32>, tensor<16xf32>
}

// CHECK-LABEL: func.func @large
// CHECK:         tuff.label = "matvec 8x32
// CHECK:         tuff.label = "matvec 1000000x64
func.func @large(%x: tensor<64xf32>, %a: tensor<32x64xf32>, %b: tensor<8x32xf32>, %w: tensor<1000000x64xf32>,
                 %h0: tensor<32xf32>, %y0: tensor<8xf32>, %z0: tensor<1000000xf32>)
    -> (tensor<8xf32>, tensor<1000000xf32>) {
  %h = linalg.matvec ins(%a, %x : tensor<32x64xf32>, tensor<64xf32>) outs(%h0 : tensor<32xf32>) -> tensor<32xf32>
  %y = linalg.matvec ins(%b, %h : tensor<8x32xf32>, tensor<32xf32>) outs(%y0 : tensor<8xf32>) -> tensor<8xf32>
  %z = linalg.matvec ins(%w, %x : tensor<1000000x64xf32>, tensor<64xf32>) outs(%z0 : tensor<1000000xf32>) -> tensor<1000000xf32>
  return %y, %z : tensor<8xf32>, tensor<1000000xf32>
}

// A small launch may run beside a large one, but does not join it.

// CHECK-LABEL: func.func @beside_large
// CHECK:         tuff.label = "matvec 1000000x64 f32"
// CHECK:         tuff.label = "matvec 32x64 f32"
func.func @beside_large(%x: tensor<64xf32>, %a: tensor<32x64xf32>, %w: tensor<1000000x64xf32>,
                        %h0: tensor<32xf32>, %z0: tensor<1000000xf32>) -> (tensor<32xf32>, tensor<1000000xf32>) {
  %z = linalg.matvec ins(%w, %x : tensor<1000000x64xf32>, tensor<64xf32>) outs(%z0 : tensor<1000000xf32>) -> tensor<1000000xf32>
  %h = linalg.matvec ins(%a, %x : tensor<32x64xf32>, tensor<64xf32>) outs(%h0 : tensor<32xf32>) -> tensor<32xf32>
  return %h, %z : tensor<32xf32>, tensor<1000000xf32>
}

// An update in place stays behind the readers of what it replaces.

// CHECK-LABEL: func.func @updated
// CHECK:         tuff.label = "matvec 32x64 f32"
// CHECK:         tuff.label = "matvec 8x32 f32"
// CHECK:         tuff.label = "matvec 32x16 f32"
ml_program.global private mutable @state(dense<1.0> : tensor<8x32xf32>) : tensor<8x32xf32>
func.func @updated(%x: tensor<64xf32>, %a: tensor<32x64xf32>, %b: tensor<32x16xf32>, %u: tensor<16xf32>,
                   %h0: tensor<32xf32>, %y0: tensor<8xf32>) -> tensor<8xf32> {
  %old = ml_program.global_load @state : tensor<8x32xf32>
  %h = linalg.matvec ins(%a, %x : tensor<32x64xf32>, tensor<64xf32>) outs(%h0 : tensor<32xf32>) -> tensor<32xf32>
  %y = linalg.matvec ins(%old, %h : tensor<8x32xf32>, tensor<32xf32>) outs(%y0 : tensor<8xf32>) -> tensor<8xf32>
  %row = linalg.matvec ins(%b, %u : tensor<32x16xf32>, tensor<16xf32>) outs(%h0 : tensor<32xf32>) -> tensor<32xf32>
  %new = tensor.insert_slice %row into %old[3, 0] [1, 32] [1, 1] : tensor<32xf32> into tensor<8x32xf32>
  ml_program.global_store @state = %new : tensor<8x32xf32>
  return %y : tensor<8xf32>
}

// Memref arguments may overlap.

// CHECK-LABEL: func.func @overlapping
// CHECK:         tuff.label = "fill 32 f32"
// CHECK:         tuff.label = "negf 16 f32"
func.func @overlapping(%x: memref<32xf32>, %y: memref<16xf32>, %one: f32) {
  linalg.fill ins(%one : f32) outs(%x : memref<32xf32>)
  linalg.negf ins(%y : memref<16xf32>) outs(%y : memref<16xf32>)
  return
}
