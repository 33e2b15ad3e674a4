// The rules of the tensor dialects. All of a file's independent errors are reported.
// RUN: tuff-opt %s --verify-diagnostics -o /dev/null

// expected-error @below {{is not mutable, so it needs an initial value}}
ml_program.global private @unset : tensor<4xf32>
ml_program.global private @weights(#ml_program.extern) : tensor<4xf32>
ml_program.global private mutable @state : tensor<4xf32>

func.func @f(%x: f32, %i: index, %v: tensor<4xf32>, %m: tensor<4x8xf32>, %n: tensor<4xi32>, %b: memref<4xf32>) {
  // expected-error @below {{needs 1 operands for the dynamic sizes}}
  %0 = tensor.empty() : tensor<?xf32>
  // expected-error @below {{needs 2 subscripts}}
  %1 = tensor.extract %m[%i] : tensor<4x8xf32>
  // expected-error @below {{needs a static shape of 2 elements}}
  %2 = tensor.from_elements %x, %x : tensor<3xf32>
  // expected-error @below {{runs out of bounds: it reaches element 4}}
  %3 = tensor.extract_slice %v[2] [2] [2] : tensor<4xf32> to tensor<2xf32>
  // expected-error @below {{needs the type tensor<2x8xf32> or that with}}
  %4 = tensor.extract_slice %m[0, 0] [2, 8] [1, 1] : tensor<4x8xf32> to tensor<8xf32>
  // expected-error @below {{collapses to tensor<32xf32>, not to tensor<31xf32>}}
  %5 = tensor.collapse_shape %m [[0, 1]] : tensor<4x8xf32> into tensor<31xf32>
  // expected-error @below {{has an output shape that differs}}
  %6 = tensor.expand_shape %v [[0, 1]] output_shape [4, 1] : tensor<4xf32> into tensor<2x2xf32>
  // expected-error @below {{cannot cast tensor<4xf32> to the incompatible}}
  %7 = tensor.cast %v : tensor<4xf32> to tensor<5xf32>
  // expected-error @below {{cannot cast tensor<4xf32> to the incompatible}}
  %8 = tensor.bitcast %v : tensor<4xf32> to tensor<4xi16>
  // expected-error @below {{needs the type tensor<8xf32>, not tensor<9xf32>}}
  %9 = tensor.concat dim(0) %v, %v : (tensor<4xf32>, tensor<4xf32>) -> tensor<9xf32>
  // expected-error @below {{needs the type tensor<7xf32>, not tensor<6xf32>}}
  %10 = tensor.pad %v low[1] high[2] { ^bb0(%k: index): tensor.yield %x : f32 } : tensor<4xf32> to tensor<6xf32>
  // expected-error @below {{must yield an element of}}
  %11 = tensor.generate { ^bb0(%k: index): tensor.yield %k : index } : tensor<4xf32>
  // expected-error @below {{needs integer coordinates}}
  %12 = tensor.gather %m[%n] gather_dims([0]) : (tensor<4x8xf32>, tensor<4xi32>) -> tensor<8xf32>
  // expected-error @below {{needs an indexing map for each of its 2 operands}}
  %13 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]} ins(%v : tensor<4xf32>) outs(%v : tensor<4xf32>) { ^bb0(%a: f32, %o: f32): linalg.yield %a : f32 } -> tensor<4xf32>
  // expected-error @below {{needs operand #0 to have rank 1}}
  %14 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]} ins(%m : tensor<4x8xf32>) outs(%v : tensor<4xf32>) { ^bb0(%a: f32, %o: f32): linalg.yield %a : f32 } -> tensor<4xf32>
  // expected-error @below {{needs the size 4 in dimension 1 of operand #0, not 8}}
  %15 = linalg.generic {indexing_maps = [affine_map<(i) -> (i, i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]} ins(%m : tensor<4x8xf32>) outs(%v : tensor<4xf32>) { ^bb0(%a: f32, %o: f32): linalg.yield %a : f32 } -> tensor<4xf32>
  // expected-error @below {{runs out of bounds: it reaches element -1}}
  %16 = linalg.generic {indexing_maps = [affine_map<(i) -> (2 - i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]} ins(%v : tensor<4xf32>) outs(%v : tensor<4xf32>) { ^bb0(%a: f32, %o: f32): linalg.yield %a : f32 } -> tensor<4xf32>
  // expected-error @below {{has no operand that gives the size of loop d1}}
  %17 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i + j)>, affine_map<(i, j) -> (i)>], iterator_types = ["parallel", "reduction"]} ins(%v : tensor<4xf32>) outs(%v : tensor<4xf32>) { ^bb0(%a: f32, %o: f32): linalg.yield %a : f32 } -> tensor<4xf32>
  // expected-error @below {{needs each iterator type to be}}
  %18 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["window"]} ins(%v : tensor<4xf32>) outs(%v : tensor<4xf32>) { ^bb0(%a: f32, %o: f32): linalg.yield %a : f32 } -> tensor<4xf32>
  // expected-error @below {{cannot mix tensors and memrefs}}
  %19 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]} ins(%b : memref<4xf32>) outs(%v : tensor<4xf32>) { ^bb0(%a: f32, %o: f32): linalg.yield %a : f32 } -> tensor<4xf32>
  // expected-error @below {{needs argument #0 of its body}}
  %20 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]} ins(%n : tensor<4xi32>) outs(%v : tensor<4xf32>) { ^bb0(%a: f32, %o: f32): linalg.yield %a : f32 } -> tensor<4xf32>
  // expected-error @below {{needs one of the 1 loops}}
  %21 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]} ins(%v : tensor<4xf32>) outs(%v : tensor<4xf32>) { ^bb0(%a: f32, %o: f32): %k = linalg.index 1 : index linalg.yield %a : f32 } -> tensor<4xf32>
  // expected-error @below {{must be directly in the body of a linalg op}}
  %22 = linalg.index 0 : index
  // expected-error @below {{needs the size 8 in dimension 0 of operand #1, not 4}}
  %23 = linalg.matmul ins(%m, %m : tensor<4x8xf32>, tensor<4x8xf32>) outs(%m : tensor<4x8xf32>) -> tensor<4x8xf32>
  // expected-error @below {{needs 2 inputs and one output}}
  %24 = linalg.add ins(%v : tensor<4xf32>) outs(%v : tensor<4xf32>) -> tensor<4xf32>
  // expected-error @below {{cannot apply 'exp' to i32}}
  %25 = linalg.exp ins(%n : tensor<4xi32>) outs(%n : tensor<4xi32>) -> tensor<4xi32>
  // expected-error @below {{passes 1 operands to its results}}
  linalg.fill ins(%x : f32) outs(%v : tensor<4xf32>)
  // expected-error @below {{needs 1 numbers of type i64 in 'strides'}}
  %27 = linalg.conv_1d_nwc_wcf {strides = dense<1> : vector<2xi64>} ins(%v, %v : tensor<4xf32>, tensor<4xf32>) outs(%v : tensor<4xf32>) -> tensor<4xf32>
  // expected-error @below {{needs distinct dimensions below 2 in 'permutation'}}
  %28 = linalg.transpose ins(%m : tensor<4x8xf32>) outs(%m : tensor<4x8xf32>) permutation = [0, 0]
  // expected-error @below {{needs distinct dimensions below 2 in 'dimensions'}}
  %29 = linalg.reduce { arith.addf } ins(%m : tensor<4x8xf32>) outs(%v : tensor<4xf32>) dimensions = [2]
  // expected-error @below {{needs a dimension below 1}}
  %30 = linalg.softmax dimension(1) ins(%v : tensor<4xf32>) outs(%v : tensor<4xf32>) -> tensor<4xf32>
  // expected-error @below {{needs a padding value}}
  %31 = linalg.pack %v inner_dims_pos = [0] inner_tiles = [8] into %m : tensor<4xf32> -> tensor<4x8xf32>
  // expected-error @below {{needs the packed type tensor<2x2xf32>}}
  %32 = linalg.unpack %m inner_dims_pos = [0] inner_tiles = [2] into %v : tensor<4x8xf32> -> tensor<4xf32>
  // expected-error @below {{needs 'writable'}}
  bufferization.materialize_in_destination %v in %b : (tensor<4xf32>, memref<4xf32>) -> ()
  // expected-error @below {{needs one shape and element type}}
  %34 = bufferization.to_tensor %b : memref<4xf32> to tensor<4x8xf32>
  // expected-error @below {{which is not mutable}}
  ml_program.global_store @weights = %v : tensor<4xf32>
  // expected-error @below {{which is mutable}}
  %36 = ml_program.global_load_const @state : tensor<4xf32>
  // expected-error @below {{has the type tensor<4x8xf32>, but @state is a}}
  %37 = ml_program.global_load @state : tensor<4x8xf32>
  return
}
