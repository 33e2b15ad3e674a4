// The remaining complex ops in f64, on tensors, from a global, and on the host.
#row = affine_map<(i) -> (i)>
memref.global "private" constant @ys : memref<6xcomplex<f64>> =
    dense<[(0.5, -1.0), (2.0, 0.25), (0.25, -1.5), (3.0, 1.0), (1.0, 0.0), (-2.0, 1.0)]>

func.func private @show(%z: tensor<6xcomplex<f64>>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c6 = arith.constant 6 : index
  scf.for %i = %c0 to %c6 step %c1 {
    %one = tensor.extract %z[%i] : tensor<6xcomplex<f64>>
    %re = complex.re %one : complex<f64>
    %im = complex.im %one : complex<f64>
    %both = vector.from_elements %re, %im : vector<2xf64>
    vector.print %both : vector<2xf64>
  }
  return
}

func.func @main() {
  %xs = arith.constant dense<[(1.0, 2.0), (-3.0, 0.5), (0.25, -1.0), (1.0e-4, -2.0e-4), (50.0, 1.0),
                              (0.0, 0.0)]> : tensor<6xcomplex<f64>>
  %global = memref.get_global @ys : memref<6xcomplex<f64>>
  %ys = bufferization.to_tensor %global restrict : memref<6xcomplex<f64>> to tensor<6xcomplex<f64>>
  %none = tensor.empty() : tensor<6xcomplex<f64>>
  %three = arith.constant 3 : i32
  %all:7 = linalg.generic {indexing_maps = [#row, #row, #row, #row, #row, #row, #row, #row, #row],
                           iterator_types = ["parallel"]}
      ins(%xs, %ys : tensor<6xcomplex<f64>>, tensor<6xcomplex<f64>>)
      outs(%none, %none, %none, %none, %none, %none, %none
           : tensor<6xcomplex<f64>>, tensor<6xcomplex<f64>>, tensor<6xcomplex<f64>>, tensor<6xcomplex<f64>>,
             tensor<6xcomplex<f64>>, tensor<6xcomplex<f64>>, tensor<6xcomplex<f64>>) {
  ^bb0(%x: complex<f64>, %y: complex<f64>, %o0: complex<f64>, %o1: complex<f64>, %o2: complex<f64>,
       %o3: complex<f64>, %o4: complex<f64>, %o5: complex<f64>, %o6: complex<f64>):
    %0 = complex.expm1 %x : complex<f64>
    %1 = complex.log1p %x : complex<f64>
    %2 = complex.tanh %x : complex<f64>
    %3 = complex.tan %x : complex<f64>
    %4 = complex.atan2 %x, %y : complex<f64>
    %5 = complex.div %x, %y : complex<f64>
    %6 = complex.powi %y, %three : complex<f64>, i32
    linalg.yield %0, %1, %2, %3, %4, %5, %6
        : complex<f64>, complex<f64>, complex<f64>, complex<f64>, complex<f64>, complex<f64>, complex<f64>
  } -> (tensor<6xcomplex<f64>>, tensor<6xcomplex<f64>>, tensor<6xcomplex<f64>>, tensor<6xcomplex<f64>>,
        tensor<6xcomplex<f64>>, tensor<6xcomplex<f64>>, tensor<6xcomplex<f64>>)
  func.call @show(%all#0) : (tensor<6xcomplex<f64>>) -> ()
  func.call @show(%all#1) : (tensor<6xcomplex<f64>>) -> ()
  func.call @show(%all#2) : (tensor<6xcomplex<f64>>) -> ()
  func.call @show(%all#3) : (tensor<6xcomplex<f64>>) -> ()
  func.call @show(%all#4) : (tensor<6xcomplex<f64>>) -> ()
  func.call @show(%all#5) : (tensor<6xcomplex<f64>>) -> ()
  func.call @show(%all#6) : (tensor<6xcomplex<f64>>) -> ()

  %left = tensor.expand_shape %xs [[0, 1]] output_shape [6, 1] : tensor<6xcomplex<f64>> into tensor<6x1xcomplex<f64>>
  %square = tensor.empty() : tensor<6x6xcomplex<f64>>
  %spread = linalg.broadcast ins(%ys : tensor<6xcomplex<f64>>) outs(%square : tensor<6x6xcomplex<f64>>) dimensions = [0]
  %start = arith.constant dense<(1.0, -1.0)> : tensor<6x1xcomplex<f64>>
  %product = linalg.matmul ins(%spread, %left : tensor<6x6xcomplex<f64>>, tensor<6x1xcomplex<f64>>)
                           outs(%start : tensor<6x1xcomplex<f64>>) -> tensor<6x1xcomplex<f64>>
  %column = tensor.collapse_shape %product [[0, 1]] : tensor<6x1xcomplex<f64>> into tensor<6xcomplex<f64>>
  func.call @show(%column) : (tensor<6xcomplex<f64>>) -> ()
  return
}
