// Each complex op on tensors, and a named product of complex matrices.

func.func @main() {
  %xs = arith.constant dense<[(1.0, 2.0), (-3.0, 0.5), (0.25, -1.0), (-4.0, 0.0)]> : tensor<4xcomplex<f32>>
  %ys = arith.constant dense<[(0.5, -1.0), (2.0, 0.25), (0.25, -1.0), (0.0, 1.0)]> : tensor<4xcomplex<f32>>
  %n = arith.constant 17 : index
  %none = tensor.empty() : tensor<4x17xcomplex<f32>>
  %all = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i)>,
                                          affine_map<(i, j) -> (i, j)>],
                         iterator_types = ["parallel", "parallel"]}
      ins(%xs, %ys : tensor<4xcomplex<f32>>, tensor<4xcomplex<f32>>) outs(%none : tensor<4x17xcomplex<f32>>) {
  ^bb0(%x: complex<f32>, %y: complex<f32>, %old: complex<f32>):
    %j = linalg.index 1 : index
    %z = scf.index_switch %j -> complex<f32>
    case 0 {
      %r = complex.add %x, %y : complex<f32>
      scf.yield %r : complex<f32>
    }
    case 1 {
      %r = complex.sub %x, %y : complex<f32>
      scf.yield %r : complex<f32>
    }
    case 2 {
      %r = complex.mul %x, %y : complex<f32>
      scf.yield %r : complex<f32>
    }
    case 3 {
      %r = complex.div %x, %y : complex<f32>
      scf.yield %r : complex<f32>
    }
    case 4 {
      %r = complex.pow %x, %y : complex<f32>
      scf.yield %r : complex<f32>
    }
    case 5 {
      %r = complex.neg %x : complex<f32>
      scf.yield %r : complex<f32>
    }
    case 6 {
      %r = complex.conj %x : complex<f32>
      scf.yield %r : complex<f32>
    }
    case 7 {
      %r = complex.exp %x : complex<f32>
      scf.yield %r : complex<f32>
    }
    case 8 {
      %r = complex.log %x : complex<f32>
      scf.yield %r : complex<f32>
    }
    case 9 {
      %r = complex.sqrt %x : complex<f32>
      scf.yield %r : complex<f32>
    }
    case 10 {
      %r = complex.rsqrt %x : complex<f32>
      scf.yield %r : complex<f32>
    }
    case 11 {
      %r = complex.sign %x : complex<f32>
      scf.yield %r : complex<f32>
    }
    case 12 {
      %r = complex.sin %x : complex<f32>
      scf.yield %r : complex<f32>
    }
    case 13 {
      %r = complex.cos %x : complex<f32>
      scf.yield %r : complex<f32>
    }
    case 14 {
      %size = complex.abs %x : complex<f32>
      %angle = complex.angle %x : complex<f32>
      %r = complex.create %size, %angle : complex<f32>
      scf.yield %r : complex<f32>
    }
    case 15 {
      %same = complex.eq %x, %y : complex<f32>
      %other = complex.neq %x, %y : complex<f32>
      %re = arith.uitofp %same : i1 to f32
      %im = arith.uitofp %other : i1 to f32
      %r = complex.create %re, %im : complex<f32>
      scf.yield %r : complex<f32>
    }
    default {
      %r = complex.constant [0.5 : f32, -2.0 : f32] : complex<f32>
      scf.yield %r : complex<f32>
    }
    linalg.yield %z : complex<f32>
  } -> tensor<4x17xcomplex<f32>>
  %zeros = arith.constant dense<(0.0, 0.0)> : tensor<17xcomplex<f32>>
  %sums = linalg.vecmat ins(%ys, %all : tensor<4xcomplex<f32>>, tensor<4x17xcomplex<f32>>)
                        outs(%zeros : tensor<17xcomplex<f32>>) -> tensor<17xcomplex<f32>>
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %j = %c0 to %n step %c1 {
    %z = tensor.extract %sums[%j] : tensor<17xcomplex<f32>>
    func.call @print(%z) : (complex<f32>) -> ()
  }
  return
}

func.func private @print(%z: complex<f32>) {
  %re = complex.re %z : complex<f32>
  %im = complex.im %z : complex<f32>
  %both = vector.from_elements %re, %im : vector<2xf32>
  vector.print %both : vector<2xf32>
  return
}
