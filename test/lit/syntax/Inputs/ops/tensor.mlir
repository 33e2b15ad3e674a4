// The tensor, ml_program and bufferization dialects, and other dialects on tensors.
ml_program.global private mutable @g(dense<1.0> : tensor<4xf32>) : tensor<4xf32>
ml_program.global private @e(#ml_program.extern<tensor<4xf32>>) : tensor<4xf32>
ml_program.global private @e2(#ml_program.extern : tensor<4xf32>) : tensor<4xf32>
ml_program.global public mutable @u : tensor<?xf32> {a}

func.func @f(%a: tensor<4x?xf32>, %m: memref<4x?xf32>, %i: index, %x: f32, %s: tensor<2xindex>,
             %ix: tensor<3x1xindex>, %q: tensor<4x4xf32>, %mq: memref<4x4xf32>, %v: tensor<4xf32>,
             %u: tensor<*xf32>, %b: i1) {
  %0 = ml_program.global_load @g : tensor<4xf32> {tuff.note}
  %1 = ml_program.global_load_const @e : tensor<4xf32> {tuff.note}
  ml_program.global_store @g = %0 : tensor<4xf32> {tuff.note}
  %2 = bufferization.to_tensor %m restrict writable {tuff.note} : memref<4x?xf32> to tensor<4x?xf32>
  %3 = bufferization.to_buffer %a read_only {tuff.note} : tensor<4x?xf32> to memref<4x?xf32>
  bufferization.materialize_in_destination %a in restrict writable %m {tuff.note} : (tensor<4x?xf32>, memref<4x?xf32>) -> ()
  %4 = bufferization.materialize_in_destination %a in %a : (tensor<4x?xf32>, tensor<4x?xf32>) -> tensor<4x?xf32>
  %5 = bufferization.alloc_tensor(%i) size_hint=%i {memory_space = 1} : tensor<4x?xf32>
  %6 = bufferization.alloc_tensor() copy(%a) : tensor<4x?xf32>
  bufferization.dealloc_tensor %6 {tuff.note} : tensor<4x?xf32>
  %7 = bufferization.clone %m {tuff.note} : memref<4x?xf32> to memref<4x?xf32>
  %8 = bufferization.dealloc (%m : memref<4x?xf32>) if (%b) retain (%mq : memref<4x4xf32>) {tuff.note}
  %9 = tensor.empty(%i) {tuff.note} : tensor<4x?xf32>
  %10 = tensor.dim {tuff.note} %a, %i : tensor<4x?xf32>
  %11 = tensor.extract %a[%i, %i] {tuff.note} : tensor<4x?xf32>
  %12 = tensor.insert %x into %a[%i, %i] {tuff.note} : tensor<4x?xf32>
  %13 = tensor.extract_slice %a[0, %i] [1, 4] [1, 1] {tuff.note} : tensor<4x?xf32> to tensor<4xf32>
  %14 = tensor.insert_slice %13 into %a[0, %i] [1, 4] [1, 1] {tuff.note} : tensor<4xf32> into tensor<4x?xf32>
  %15 = tensor.collapse_shape %a [[0, 1]] {tuff.note} : tensor<4x?xf32> into tensor<?xf32>
  %16 = tensor.expand_shape %15 [[0, 1]] output_shape [4, %i] {tuff.note} : tensor<?xf32> into tensor<4x?xf32>
  %17 = tensor.cast %a {tuff.note} : tensor<4x?xf32> to tensor<*xf32>
  %18 = tensor.bitcast %a {tuff.note} : tensor<4x?xf32> to tensor<4x?xi32>
  %19 = tensor.concat dim(1) %a, %a {tuff.note} : (tensor<4x?xf32>, tensor<4x?xf32>) -> tensor<4x?xf32>
  %20 = tensor.from_elements %x, %x {tuff.note} : tensor<2xf32>
  %21 = tensor.generate %i { ^bb0(%k: index): tensor.yield %x {tuff.note} : f32 } {tuff.note} : tensor<?xf32>
  %22 = tensor.pad %a nofold low[1, %i] high[0, 0] { ^bb0(%k: index, %l: index): tensor.yield %x : f32 } {tuff.note} : tensor<4x?xf32> to tensor<5x?xf32>
  %23 = tensor.rank %a {tuff.note} : tensor<4x?xf32>
  %24 = tensor.reshape %a(%s) {tuff.note} : (tensor<4x?xf32>, tensor<2xindex>) -> tensor<?x?xf32>
  %25 = tensor.splat %x[%i] {tuff.note} : tensor<?xf32>
  %26 = tensor.gather %q[%ix] gather_dims([0]) unique {tuff.note} : (tensor<4x4xf32>, tensor<3x1xindex>) -> tensor<3x4xf32>
  %27 = tensor.scatter %26 into %q[%ix] scatter_dims([0]) unique {tuff.note} : (tensor<3x4xf32>, tensor<4x4xf32>, tensor<3x1xindex>) -> tensor<4x4xf32>
  %28 = scf.forall (%k) in (4) shared_outs(%o = %q) -> (tensor<4x4xf32>) {
    scf.forall.in_parallel { tensor.parallel_insert_slice %v into %o[%k, 0] [1, 4] [1, 1] {tuff.note} : tensor<4xf32> into tensor<4x4xf32> }
  }
  %29 = arith.constant dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf32>
  %30 = arith.addf %u, %u : tensor<*xf32>
  %31 = arith.cmpf olt, %a, %a : tensor<4x?xf32>
  %32 = arith.select %31, %a, %a : tensor<4x?xi1>, tensor<4x?xf32>
  %33 = arith.select %b, %a, %a : tensor<4x?xf32>
  %34 = arith.truncf %a : tensor<4x?xf32> to tensor<4x?xf16>
  %35 = math.fpowi %a, %18 : tensor<4x?xf32>, tensor<4x?xi32>
  return
}
