// Plain loops, with nothing of a GPU in them. --offload-parallel-loops makes each a launch.

func.func @saxpy(%a: f32, %x: memref<?xf32>, %y: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = memref.dim %x, %c0 : memref<?xf32>
  scf.parallel (%i) = (%c0) to (%n) step (%c1) {
    %xi = memref.load %x[%i] : memref<?xf32>
    %yi = memref.load %y[%i] : memref<?xf32>
    %scaled = arith.mulf %a, %xi : f32
    %result = arith.addf %scaled, %yi : f32
    memref.store %result, %y[%i] : memref<?xf32>
  }
  return
}

func.func @sum(%x: memref<?xf32>, %total: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %n = memref.dim %x, %c0 : memref<?xf32>
  %sum = scf.parallel (%i) = (%c0) to (%n) step (%c1) init (%zero) -> f32 {
    %xi = memref.load %x[%i] : memref<?xf32>
    scf.reduce(%xi : f32) {
    ^bb0(%left: f32, %right: f32):
      %both = arith.addf %left, %right : f32
      scf.reduce.return %both : f32
    }
  }
  memref.store %sum, %total[%c0] : memref<?xf32>
  return
}

// c += a * b, as mlir-opt --convert-linalg-to-parallel-loops leaves a linalg.matmul.
func.func @matmul(%a: memref<4096x4096xf32>, %b: memref<4096x4096xf32>, %c: memref<4096x4096xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = arith.constant 4096 : index
  scf.parallel (%i, %j) = (%c0, %c0) to (%n, %n) step (%c1, %c1) {
    scf.for %k = %c0 to %n step %c1 {
      %aik = memref.load %a[%i, %k] : memref<4096x4096xf32>
      %bkj = memref.load %b[%k, %j] : memref<4096x4096xf32>
      %cij = memref.load %c[%i, %j] : memref<4096x4096xf32>
      %product = arith.mulf %aik, %bkj : f32
      %sum = arith.addf %cij, %product : f32
      memref.store %sum, %c[%i, %j] : memref<4096x4096xf32>
    }
    scf.reduce
  }
  return
}
