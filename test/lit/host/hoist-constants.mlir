// RUN: tuff-opt --hoist-constants --verify-each %s -o %t && FileCheck %s < %t
// RUN: tuff-opt --hoist-constants %t | diff %t -
// RUN: %if mlir-opt %{ mlir-opt %t %}
// RUN: tuff-opt --bufferize %t | FileCheck %s --check-prefix=MEMORY --implicit-check-not=memref.copy

#same = affine_map<(i) -> (i)>
#unary = {indexing_maps = [#same, #same], iterator_types = ["parallel"]}

ml_program.global private @weight(#ml_program.extern<tensor<2x40000xf16>>) : tensor<2x40000xf16>
ml_program.global private mutable @state(dense<0.0> : tensor<80000xf16>) : tensor<80000xf16>

// The view goes along with the first group, and the second, from a loop, reads the first.
// CHECK: ml_program.global private mutable @hoisted : tensor<80000xf16>
// CHECK: func.func private @initializer() attributes {tuff.initializer}
// CHECK: ml_program.global_load_const @weight
// CHECK: tensor.collapse_shape
// CHECK: {tuff.group = "first"}
// CHECK: ml_program.global_store @hoisted =
// CHECK: func.func private @initializer_1() attributes {tuff.initializer}
// CHECK: ml_program.global_load @hoisted :
// CHECK: {tuff.group = "second"}
// CHECK: ml_program.global_store @hoisted_1 =

// CHECK: func.func @main
// CHECK-NOT: @weight
// CHECK-NOT: @hoisted :
// CHECK: scf.for
// CHECK: ml_program.global_load @hoisted_1
// CHECK: {tuff.group = "grows"}
// CHECK: {tuff.group = "reads state"}
// CHECK: {tuff.group = "after a slice that may be out of bounds"}

// MEMORY: memref.global "private" @hoisted : memref<80000xf16> = uninitialized
// MEMORY: func.func private @initializer()
// MEMORY: %[[GLOBAL:.*]] = memref.get_global @hoisted
// MEMORY: in writable %[[GLOBAL]]
func.func @main(%n: index) {
  %c1 = arith.constant 1 : index
  %w = ml_program.global_load_const @weight : tensor<2x40000xf16>
  %flat = tensor.collapse_shape %w [[0, 1]] : tensor<2x40000xf16> into tensor<80000xf16>
  %empty = tensor.empty() : tensor<80000xf16>
  %first = scf.execute_region -> tensor<80000xf16> {
    %r = linalg.generic #unary ins(%flat : tensor<80000xf16>) outs(%empty : tensor<80000xf16>) {
    ^bb0(%in: f16, %out: f16):
      %root = math.rsqrt %in : f16
      linalg.yield %root : f16
    } -> tensor<80000xf16>
    scf.yield %r : tensor<80000xf16>
  } {tuff.group = "first"}
  scf.for %i = %c1 to %n step %c1 {
    %second = scf.execute_region -> tensor<80000xf16> {
      scf.yield %first : tensor<80000xf16>
    } {tuff.group = "second"}
    %wide = scf.execute_region -> tensor<80000xf32> {
      %own = tensor.empty() : tensor<80000xf32>
      %r = linalg.generic #unary ins(%second : tensor<80000xf16>) outs(%own : tensor<80000xf32>) {
      ^bb0(%in: f16, %out: f32):
        %x = arith.extf %in : f16 to f32
        linalg.yield %x : f32
      } -> tensor<80000xf32>
      scf.yield %r : tensor<80000xf32>
    } {tuff.group = "grows"}
    %state = ml_program.global_load @state : tensor<80000xf16>
    %read = scf.execute_region -> tensor<80000xf16> {
      scf.yield %state : tensor<80000xf16>
    } {tuff.group = "reads state"}
    %far = arith.constant 90000 : index
    %slice = tensor.extract_slice %second[%far] [4] [1] : tensor<80000xf16> to tensor<4xf16>
    %few = scf.execute_region -> tensor<4xf16> {
      %r = tensor.expand_shape %slice [[0, 1]] output_shape [2, 2] : tensor<4xf16> into tensor<2x2xf16>
      %s = tensor.collapse_shape %r [[0, 1]] : tensor<2x2xf16> into tensor<4xf16>
      scf.yield %s : tensor<4xf16>
    } {tuff.group = "after a slice that may be out of bounds"}
    func.call @use(%wide, %read, %few) : (tensor<80000xf32>, tensor<80000xf16>, tensor<4xf16>) -> ()
  }
  return
}

func.func private @use(tensor<80000xf32>, tensor<80000xf16>, tensor<4xf16>)
