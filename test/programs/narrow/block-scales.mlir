// Products with weights of 2, 4 and 8 bits, which have a scale for each block of 16.

#all = affine_map<(n, k) -> (n, k)>
#block = affine_map<(n, k) -> (n, k floordiv 16)>

func.func private @print_product(%x: tensor<2x32xf32>, %w: tensor<3x32xf32>) {
  %zeros = arith.constant dense<0.0> : tensor<2x3xf32>
  %y = linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>,
                                      affine_map<(m, n, k) -> (m, n)>]
      ins(%x, %w : tensor<2x32xf32>, tensor<3x32xf32>) outs(%zeros : tensor<2x3xf32>) -> tensor<2x3xf32>
  %c0 = arith.constant 0 : index
  %pad = arith.constant 0.0 : f32
  %all = vector.transfer_read %y[%c0, %c0], %pad : tensor<2x3xf32>, vector<2x3xf32>
  vector.print %all : vector<2x3xf32>
  return
}

func.func @signed(%x: tensor<2x32xf32>) {
  %w = arith.constant dense<[
    [-1, 0, 4, 7, -8, -6, 5, 7, -5, -4, 5, -2, -4, 5, -4, -2,
     2, 0, -7, -8, 5, 4, 5, 0, 5, -3, -1, 4, -7, -4, -7, -1],
    [7, -6, -2, -2, 6, -5, 0, -4, -8, 4, -8, -4, -1, -1, -7, 7,
     3, 7, -7, 3, -4, 0, 6, -4, 3, -6, -3, 7, -2, 0, -4, -7],
    [-2, 1, -1, 4, -3, 1, 4, 6, -2, -8, 3, 0, 5, -1, -3, -8,
     -1, 2, 4, 5, -5, 1, 4, -4, -3, 5, 1, 0, 2, 0, 7, 4]]> : tensor<3x32xi4>
  %s = arith.constant dense<[[0.5, 2.0], [1.0, 0.25], [4.0, 0.125]]> : tensor<3x2xf32>
  %none = tensor.empty() : tensor<3x32xf32>
  %wide = linalg.generic {indexing_maps = [#all, #block, #all], iterator_types = ["parallel", "parallel"]}
      ins(%w, %s : tensor<3x32xi4>, tensor<3x2xf32>) outs(%none : tensor<3x32xf32>) {
  ^bb0(%q: i4, %scale: f32, %old: f32):
    %v = arith.sitofp %q : i4 to f32
    %r = arith.mulf %v, %scale : f32
    linalg.yield %r : f32
  } -> tensor<3x32xf32>
  func.call @print_product(%x, %wide) : (tensor<2x32xf32>, tensor<3x32xf32>) -> ()
  return
}

func.func @unsigned(%x: tensor<2x32xf32>) {
  %w = arith.constant dense<[
    [0, 0, 2, 3, 0, 2, 3, 3, 3, 0, 2, 3, 1, 0, 1, 0,
     0, 3, 2, 3, 3, 3, 1, 1, 2, 1, 3, 0, 3, 2, 1, 2],
    [1, 3, 3, 1, 1, 0, 2, 2, 3, 3, 3, 3, 3, 0, 0, 1,
     1, 3, 3, 1, 2, 2, 3, 0, 1, 2, 1, 3, 3, 3, 1, 3],
    [0, 2, 1, 0, 2, 3, 3, 0, 3, 3, 1, 0, 3, 3, 1, 0,
     0, 1, 3, 1, 0, 2, 2, 0, 2, 1, 2, 0, 2, 1, 2, 1]]> : tensor<3x32xi2>
  %s = arith.constant dense<[[0.5, 2.0], [1.0, 0.25], [4.0, 0.125]]> : tensor<3x2xf32>
  %none = tensor.empty() : tensor<3x32xf32>
  %wide = linalg.generic {indexing_maps = [#all, #block, #all], iterator_types = ["parallel", "parallel"]}
      ins(%w, %s : tensor<3x32xi2>, tensor<3x2xf32>) outs(%none : tensor<3x32xf32>) {
  ^bb0(%q: i2, %scale: f32, %old: f32):
    %v = arith.uitofp %q : i2 to f32
    %r = arith.mulf %v, %scale : f32
    linalg.yield %r : f32
  } -> tensor<3x32xf32>
  func.call @print_product(%x, %wide) : (tensor<2x32xf32>, tensor<3x32xf32>) -> ()
  return
}

func.func @fp8(%x: tensor<2x32xf32>) {
  %w = arith.constant dense<[
    [0.5, -3.5, 0.0, 0.5, 2.0, 0.0, -3.5, 2.0, 0.5, 0.5, -3.5, 0.0, 12.0, 12.0, -1.0, 0.5,
     -3.5, 2.0, -1.0, 0.0, 12.0, 0.5, 12.0, -1.0, 2.0, 12.0, -3.5, -1.0, -3.5, -1.0, -1.0, -3.5],
    [12.0, -1.0, 12.0, 2.0, -1.0, 2.0, 2.0, -3.5, -3.5, 0.0, -3.5, 0.0, 0.0, 0.5, 0.5, 0.0,
     -1.0, 0.5, 0.0, 12.0, 2.0, 2.0, 0.5, 0.0, -1.0, 0.0, 0.5, 0.0, -3.5, -3.5, -3.5, -1.0],
    [0.0, -1.0, -1.0, -1.0, 2.0, -1.0, 12.0, 0.5, -3.5, 12.0, 12.0, 2.0, -3.5, 2.0, 2.0, 2.0,
     2.0, 0.5, 0.0, 12.0, 12.0, 2.0, 0.0, 0.5, 0.5, -3.5, -3.5, 0.0, 0.5, -1.0, -1.0, -3.5]]> : tensor<3x32xf8E4M3FN>
  %s = arith.constant dense<[[0.5, 2.0], [1.0, 0.25], [4.0, 0.125]]> : tensor<3x2xf32>
  %none = tensor.empty() : tensor<3x32xf32>
  %wide = linalg.generic {indexing_maps = [#all, #block, #all], iterator_types = ["parallel", "parallel"]}
      ins(%w, %s : tensor<3x32xf8E4M3FN>, tensor<3x2xf32>) outs(%none : tensor<3x32xf32>) {
  ^bb0(%q: f8E4M3FN, %scale: f32, %old: f32):
    %v = arith.extf %q : f8E4M3FN to f32
    %r = arith.mulf %v, %scale : f32
    linalg.yield %r : f32
  } -> tensor<3x32xf32>
  func.call @print_product(%x, %wide) : (tensor<2x32xf32>, tensor<3x32xf32>) -> ()
  return
}

func.func @mxfp4(%x: tensor<2x32xf32>) {
  %w = arith.constant dense<[
    [4.0, 1.0, -0.5, 3.0, 4.0, -0.5, 4.0, 3.0, 3.0, 1.0, 4.0, -1.5, -6.0, 4.0, 0.0, 0.0,
     2.0, -0.5, 2.0, 3.0, 3.0, -6.0, 4.0, 2.0, 2.0, -1.5, 4.0, 0.0, 4.0, -1.5, -6.0, 3.0],
    [1.0, 0.0, 4.0, 4.0, -6.0, 2.0, 3.0, 2.0, 1.0, 1.0, 1.0, -0.5, -1.5, 0.0, 2.0, 4.0,
     4.0, -1.5, -6.0, 4.0, 2.0, 3.0, 3.0, -0.5, 3.0, 2.0, 2.0, 0.0, -0.5, 0.0, 2.0, 1.0],
    [-6.0, -6.0, -1.5, 0.0, 1.0, 4.0, 3.0, -0.5, 1.0, 2.0, 4.0, 0.0, 2.0, -1.5, 0.0, 4.0,
     0.0, -6.0, 3.0, -0.5, 0.0, 4.0, 0.0, -0.5, -1.5, 3.0, -1.5, 1.0, -1.5, 3.0, 2.0, 2.0]]> : tensor<3x32xf4E2M1FN>
  %s = arith.constant dense<[[0.5, 2.0], [1.0, 0.25], [4.0, 0.125]]> : tensor<3x2xf8E8M0FNU>
  %none = tensor.empty() : tensor<3x32xf32>
  %wide = linalg.generic {indexing_maps = [#all, #block, #all], iterator_types = ["parallel", "parallel"]}
      ins(%w, %s : tensor<3x32xf4E2M1FN>, tensor<3x2xf8E8M0FNU>) outs(%none : tensor<3x32xf32>) {
  ^bb0(%q: f4E2M1FN, %scale: f8E8M0FNU, %old: f32):
    %r = arith.scaling_extf %q, %scale : f4E2M1FN, f8E8M0FNU to f32
    linalg.yield %r : f32
  } -> tensor<3x32xf32>
  func.call @print_product(%x, %wide) : (tensor<2x32xf32>, tensor<3x32xf32>) -> ()
  return
}

func.func @main() {
  %x = tensor.generate {
  ^bb0(%m: index, %k: index):
    %place = affine.apply affine_map<(m, k) -> ((m * 32 + k) mod 7 - 3)>(%m, %k)
    %integer = arith.index_cast %place : index to i32
    %float = arith.sitofp %integer : i32 to f32
    tensor.yield %float : f32
  } : tensor<2x32xf32>
  func.call @signed(%x) : (tensor<2x32xf32>) -> ()
  func.call @unsigned(%x) : (tensor<2x32xf32>) -> ()
  func.call @fp8(%x) : (tensor<2x32xf32>) -> ()
  func.call @mxfp4(%x) : (tensor<2x32xf32>) -> ()
  return
}
