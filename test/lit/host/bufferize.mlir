// RUN: tuff-opt --bufferize --verify-each %s | FileCheck %s --implicit-check-not=memref.copy --implicit-check-not=memref.alloc --implicit-check-not=memref.dealloc
// RUN: tuff-opt --bufferize %s -o %t && tuff-opt --bufferize %t | diff %t -
// RUN: %if mlir-opt %{ mlir-opt %t %}

#same = affine_map<(i) -> (i)>
#unary = {indexing_maps = [#same, #same], iterator_types = ["parallel"]}

// CHECK: memref.global "private" constant @weight : memref<4xf32> {tuff.extern}
// CHECK: memref.global "private" @cache : memref<8x4xf32> = dense<0.0
ml_program.global private @weight(#ml_program.extern<tensor<4xf32>>) : tensor<4xf32>
ml_program.global private mutable @cache(dense<0.0> : tensor<8x4xf32>) : tensor<8x4xf32>

// A temporary is freed after its last use, and a reshape of a result costs nothing.
// CHECK-LABEL: @chain(%arg0: memref<?xf32>) -> memref<1x?xf32> attributes {tuff.distinct}
// CHECK: %[[N:.*]] = memref.dim %arg0
// CHECK: %[[A:.*]] = memref.alloc(%[[N]]) {tuff.tensor}
// CHECK: scf.execute_region {
// CHECK: bufferization.to_tensor %arg0 restrict
// CHECK: tensor.empty(%[[N]])
// CHECK: bufferization.materialize_in_destination %{{.*}} in writable %[[A]]
// CHECK: %[[B:.*]] = memref.alloc(%[[N]])
// CHECK: in writable %[[B]]
// CHECK: memref.dealloc %[[A]]
// CHECK: %[[ROW:.*]] = memref.expand_shape %[[B]]
// CHECK: return %[[ROW]]
func.func @chain(%x: tensor<?xf32>) -> tensor<1x?xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %empty = tensor.empty(%n) : tensor<?xf32>
  %a = scf.execute_region -> tensor<?xf32> {
    %r = linalg.generic #unary ins(%x : tensor<?xf32>) outs(%empty : tensor<?xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<?xf32>
    scf.yield %r : tensor<?xf32>
  } {tuff.group = "a"}
  %b = scf.execute_region -> tensor<?xf32> {
    %m = tensor.dim %a, %c0 : tensor<?xf32>
    %own = tensor.empty(%m) : tensor<?xf32>
    %r = linalg.generic #unary ins(%a : tensor<?xf32>) outs(%own : tensor<?xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<?xf32>
    scf.yield %r : tensor<?xf32>
  } {tuff.group = "b"}
  %row = tensor.expand_shape %b [[0, 1]] output_shape [1, %n] : tensor<?xf32> into tensor<1x?xf32>
  return %row : tensor<1x?xf32>
}

// The cache is updated in place, at a position that only the device reads.
// CHECK-LABEL: @decode
// CHECK: %[[CACHE:.*]] = memref.get_global @cache
// CHECK: scf.execute_region {
// CHECK: tensor.extract
// CHECK: %[[SLOT:.*]] = memref.subview %[[CACHE]]
// CHECK: in writable %[[SLOT]]
// CHECK: %[[RESULT:.*]] = memref.alloc()
// CHECK: bufferization.to_tensor %[[CACHE]]
// CHECK: return %[[RESULT]]
func.func @decode(%position: tensor<index>) -> tensor<4xf32> {
  %old = ml_program.global_load @cache : tensor<8x4xf32>
  %weight = ml_program.global_load_const @weight : tensor<4xf32>
  %new = scf.execute_region -> tensor<8x4xf32> {
    %i = tensor.extract %position[] : tensor<index>
    %r = tensor.insert_slice %weight into %old[%i, 0] [1, 4] [1, 1] : tensor<4xf32> into tensor<8x4xf32>
    scf.yield %r : tensor<8x4xf32>
  } {tuff.group = "append"}
  %row = scf.execute_region -> tensor<4xf32> {
    %r = tensor.extract_slice %new[0, 0] [1, 4] [1, 1] : tensor<8x4xf32> to tensor<4xf32>
    scf.yield %r : tensor<4xf32>
  } {tuff.group = "read"}
  ml_program.global_store @cache = %new : tensor<8x4xf32>
  return %row : tensor<4xf32>
}

// The argument is copied once. The loop then carries nothing, though a branch does the update.
// CHECK-LABEL: @loop
// CHECK: %[[OWN:.*]] = memref.alloc()
// CHECK: memref.copy %arg0, %[[OWN]]
// CHECK: scf.for %{{.*}} step %{{[a-z0-9]*}} {
// CHECK: memref.store %arg1, %[[OWN]]
// CHECK: return %[[OWN]]
func.func @loop(%x: tensor<4xf32>, %value: f32, %n: index, %changes: i1) -> tensor<4xf32> {
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c1 to %n step %c1 iter_args(%t = %x) -> tensor<4xf32> {
    %next = scf.if %changes -> tensor<4xf32> {
      %u = tensor.insert %value into %t[%i] : tensor<4xf32>
      scf.yield %u : tensor<4xf32>
    } else {
      scf.yield %t : tensor<4xf32>
    }
    scf.yield %next : tensor<4xf32>
  }
  return %r : tensor<4xf32>
}

// A group that reads the tensor which it inserts into copies only the slice.
// CHECK-LABEL: @tile
// CHECK: %[[WHOLE:.*]] = {{.*}}call @make()
// CHECK: %[[TILE:.*]] = memref.alloc() {tuff.tensor} : memref<4xf32>
// CHECK: in writable %[[TILE]]
// CHECK: memref.copy %[[TILE]]
// CHECK-NEXT: memref.dealloc %[[TILE]]
// CHECK-NEXT: return %[[WHOLE]]
func.func @tile(%i: index) -> tensor<8x4xf32> {
  %whole = func.call @make() : () -> tensor<8x4xf32>
  %new = scf.execute_region -> tensor<8x4xf32> {
    %s = tensor.extract_slice %whole[0, 0] [1, 4] [1, 1] : tensor<8x4xf32> to tensor<4xf32>
    %r = tensor.insert_slice %s into %whole[%i, 0] [1, 4] [1, 1] : tensor<4xf32> into tensor<8x4xf32>
    scf.yield %r : tensor<8x4xf32>
  } {tuff.group = "move"}
  return %new : tensor<8x4xf32>
}
func.func private @make() -> tensor<8x4xf32>

// Memrefs that are known to be apart are read and written where they are.
// CHECK-LABEL: @apart
// CHECK: %[[FROM:.*]] = memref.alloca()
// CHECK: %[[TO:.*]] = memref.alloca()
// CHECK: bufferization.to_tensor %[[FROM]]
// CHECK: in writable %[[TO]]
func.func @apart() {
  %from = memref.alloca() : memref<4xf32>
  %to = memref.alloca() : memref<4xf32>
  %x = bufferization.to_tensor %from restrict : memref<4xf32> to tensor<4xf32>
  %y = bufferization.to_tensor %to restrict : memref<4xf32> to tensor<4xf32>
  %z = scf.execute_region -> tensor<4xf32> {
    %r = linalg.generic #unary ins(%x : tensor<4xf32>) outs(%y : tensor<4xf32>) {
    ^bb0(%in: f32, %out: f32):
      %sum = arith.addf %in, %out : f32
      linalg.yield %sum : f32
    } -> tensor<4xf32>
    scf.yield %r : tensor<4xf32>
  } {tuff.group = "add"}
  bufferization.materialize_in_destination %z in writable %to : (tensor<4xf32>, memref<4xf32>) -> ()
  return
}

// Arguments may overlap, so this result waits in a temporary.
// CHECK-LABEL: @may_overlap
// CHECK: %[[TEMPORARY:.*]] = memref.alloc()
// CHECK: bufferization.to_tensor %arg0
// CHECK: memref.copy %[[TEMPORARY]], %arg1
// CHECK: memref.dealloc %[[TEMPORARY]]
func.func @may_overlap(%from: memref<4xf32>, %to: memref<4xf32>) {
  %x = bufferization.to_tensor %from restrict : memref<4xf32> to tensor<4xf32>
  %z = scf.execute_region -> tensor<4xf32> {
    %empty = tensor.empty() : tensor<4xf32>
    %r = linalg.generic #unary ins(%x : tensor<4xf32>) outs(%empty : tensor<4xf32>) {
    ^bb0(%in: f32, %out: f32):
      linalg.yield %in : f32
    } -> tensor<4xf32>
    scf.yield %r : tensor<4xf32>
  } {tuff.group = "copy"}
  bufferization.materialize_in_destination %z in writable %to : (tensor<4xf32>, memref<4xf32>) -> ()
  return
}

// CHECK-LABEL: @choice
// CHECK: %[[CHOSEN:.*]] = scf.if
// CHECK: memref.load %[[CHOSEN]]
func.func @choice(%x: tensor<4xf32>, %first: i1, %i: index) -> f32 {
  %weight = ml_program.global_load_const @weight : tensor<4xf32>
  %chosen = arith.select %first, %x, %weight : tensor<4xf32>
  %element = tensor.extract %chosen[%i] : tensor<4xf32>
  return %element : f32
}

// CHECK-LABEL: @promised_apart
// CHECK: in writable %arg1
func.func @promised_apart(%from: memref<4xf32> {llvm.noalias}, %to: memref<4xf32> {llvm.noalias}) {
  %x = bufferization.to_tensor %from restrict : memref<4xf32> to tensor<4xf32>
  %z = scf.execute_region -> tensor<4xf32> {
    scf.yield %x : tensor<4xf32>
  } {tuff.group = "copy"}
  bufferization.materialize_in_destination %z in writable %to : (tensor<4xf32>, memref<4xf32>) -> ()
  return
}
