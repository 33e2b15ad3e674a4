// A product of complex matrices.
// FLAGS: --offload-parallel-loops

memref.global "private" @a : memref<2x2xcomplex<f32>> = dense<
    [[(1.0, 2.0), (3.0, -1.0)], [(0.0, 1.0), (-2.0, 0.5)]]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %a = memref.get_global @a : memref<2x2xcomplex<f32>>
  %square = memref.alloc() : memref<2x2xcomplex<f32>>
  scf.parallel (%i, %j) = (%c0, %c0) to (%c2, %c2) step (%c1, %c1) {
    %zero = complex.constant [0.0 : f32, 0.0 : f32] : complex<f32>
    %total = scf.for %k = %c0 to %c2 step %c1 iter_args(%sum = %zero) -> complex<f32> {
      %x = memref.load %a[%i, %k] : memref<2x2xcomplex<f32>>
      %y = memref.load %a[%k, %j] : memref<2x2xcomplex<f32>>
      %product = complex.mul %x, %y : complex<f32>
      %next = complex.add %sum, %product : complex<f32>
      scf.yield %next : complex<f32>
    }
    memref.store %total, %square[%i, %j] : memref<2x2xcomplex<f32>>
    scf.reduce
  }
  scf.for %i = %c0 to %c2 step %c1 {
    scf.for %j = %c0 to %c2 step %c1 {
      %z = memref.load %square[%i, %j] : memref<2x2xcomplex<f32>>
      %re = complex.re %z : complex<f32>
      %im = complex.im %z : complex<f32>
      %both = vector.from_elements %re, %im : vector<2xf32>
      vector.print %both : vector<2xf32>
    }
  }
  return
}
