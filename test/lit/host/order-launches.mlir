// RUN: tuff-opt %s --normalize-tensors --fuse-tensors --order-groups --verify-each | FileCheck %s

ml_program.global private @w(#ml_program.extern<tensor<16x64xf32>>) : tensor<16x64xf32>

// The third product needs neither of the others, and takes its weights along.

// CHECK-LABEL: func.func @small
// CHECK:         tuff.group = "matvec 32x64
// CHECK:         ml_program.global_load_const @w
// CHECK:         tuff.group = "matvec 16x64
// CHECK:         tuff.group = "matvec 8x32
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
// CHECK:         tuff.group = "matvec 8x32
// CHECK:         cf.assert
// CHECK:         tuff.group = "matvec 16x64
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
// CHECK:         tuff.group = "matvec 8x32
// CHECK:         tuff.group = "matvec 100000x64
func.func @large(%x: tensor<64xf32>, %a: tensor<32x64xf32>, %b: tensor<8x32xf32>, %w: tensor<100000x64xf32>,
                 %h0: tensor<32xf32>, %y0: tensor<8xf32>, %z0: tensor<100000xf32>)
    -> (tensor<8xf32>, tensor<100000xf32>) {
  %h = linalg.matvec ins(%a, %x : tensor<32x64xf32>, tensor<64xf32>) outs(%h0 : tensor<32xf32>) -> tensor<32xf32>
  %y = linalg.matvec ins(%b, %h : tensor<8x32xf32>, tensor<32xf32>) outs(%y0 : tensor<8xf32>) -> tensor<8xf32>
  %z = linalg.matvec ins(%w, %x : tensor<100000x64xf32>, tensor<64xf32>) outs(%z0 : tensor<100000xf32>) -> tensor<100000xf32>
  return %y, %z : tensor<8xf32>, tensor<100000xf32>
}

// Weights that two groups read stay above both.

// CHECK-LABEL: func.func @shared
// CHECK:         ml_program.global_load_const @w
// CHECK-COUNT-2: tuff.group = "{{matvec 16x64|vecmat 64x16}}
// CHECK:         tuff.group = "matvec 8x32
func.func @shared(%x: tensor<64xf32>, %a: tensor<32x64xf32>, %b: tensor<8x32xf32>, %u: tensor<16xf32>,
                  %h0: tensor<32xf32>, %y0: tensor<8xf32>)
    -> (tensor<8xf32>, tensor<16xf32>, tensor<64xf32>) {
  %h = linalg.matvec ins(%a, %x : tensor<32x64xf32>, tensor<64xf32>) outs(%h0 : tensor<32xf32>) -> tensor<32xf32>
  %w = ml_program.global_load_const @w : tensor<16x64xf32>
  %z = linalg.matvec ins(%w, %x : tensor<16x64xf32>, tensor<64xf32>) outs(%u : tensor<16xf32>) -> tensor<16xf32>
  %y = linalg.matvec ins(%b, %h : tensor<8x32xf32>, tensor<32xf32>) outs(%y0 : tensor<8xf32>) -> tensor<8xf32>
  %v = linalg.vecmat ins(%u, %w : tensor<16xf32>, tensor<16x64xf32>) outs(%x : tensor<64xf32>) -> tensor<64xf32>
  return %y, %z, %v : tensor<8xf32>, tensor<16xf32>, tensor<64xf32>
}
