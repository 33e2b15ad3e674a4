// Complex numbers come from and go to NumPy's own dtypes, and print as upstream prints them.
// RUN: sed s/FLOAT/f32/g %s > %t.32.mlir && sed s/FLOAT/f64/g %s > %t.64.mlir
// RUN: for bits in 32 64; do \
// RUN:   tuff-run %t.$bits.mlir --entry=make --output %t.npy && grep -a "'<c$((bits / 4))'" %t.npy && \
// RUN:   tuff-opt %t.$bits.mlir --emit=program | tuff-run - --entry=square --input %t.npy | FileCheck %s && \
// RUN:   tuff-run %t.$bits.mlir --entry=square --input %t.npy --check | FileCheck %s || exit 1; done
// CHECK: [(-3,4),  (0,-0.5)]
// CHECK: [(-3,4),  (0,-0.5)]
// CHECK: (-3,4)

// RUN: not tuff-run %t.32.mlir --entry=square --input %t.npy 2>&1 | FileCheck %s --check-prefix=WIDER
// WIDER: expected dtype complex64, but '{{.*}}' has complex128

// RUN: tuff-run %t.32.mlir --entry=bits | FileCheck %s --check-prefix=BITS
// BITS: 4611686019492741120

// RUN: for bits in 32 64; do \
// RUN:   tuff-run %t.$bits.mlir --entry=verify 2>&1 | FileCheck %s --check-prefix=VERIFY && \
// RUN:   tuff-opt %t.$bits.mlir --emit=program | not tuff-run - --entry=outside 2>&1 \
// RUN:     | grep "error: .* 2xcomplex<f$bits>" && \
// RUN:   sed s/verifyMemRefC/allclose/ %t.$bits.mlir | not tuff-run - --entry=verify 2>&1 \
// RUN:     | grep "error: .* not memref<.xcomplex<f$bits>>" || exit 1; done
// VERIFY-DAG: (1,2) != (1,3) offset = 1
// VERIFY-DAG: {{^}}1{{$}}

func.func private @printMemrefC(memref<*xcomplex<FLOAT>>)
func.func private @verifyMemRefC(tensor<*xcomplex<FLOAT>>, tensor<*xcomplex<FLOAT>>) -> i64

func.func @verify() -> i64 {
  %x = arith.constant dense<[(0.0, 1.0), (1.0, 2.0)]> : tensor<2xcomplex<FLOAT>>
  %y = arith.constant dense<[(-0.0, 1.0), (1.0, 3.0)]> : tensor<2xcomplex<FLOAT>>
  %any_x = tensor.cast %x : tensor<2xcomplex<FLOAT>> to tensor<*xcomplex<FLOAT>>
  %any_y = tensor.cast %y : tensor<2xcomplex<FLOAT>> to tensor<*xcomplex<FLOAT>>
  %errors = call @verifyMemRefC(%any_x, %any_y) : (tensor<*xcomplex<FLOAT>>, tensor<*xcomplex<FLOAT>>) -> i64
  return %errors : i64
}

func.func @outside() -> complex<FLOAT> {
  %c2 = arith.constant 2 : index
  %m = memref.alloc(%c2) : memref<?xcomplex<FLOAT>>
  %z = memref.load %m[%c2] : memref<?xcomplex<FLOAT>>
  return %z : complex<FLOAT>
}

func.func @make() -> tensor<2xcomplex<FLOAT>> {
  %z = arith.constant dense<[(1.0, 2.0), (0.5, -0.5)]> : tensor<2xcomplex<FLOAT>>
  return %z : tensor<2xcomplex<FLOAT>>
}

func.func @square(%z: tensor<?xcomplex<FLOAT>>) -> (tensor<?xcomplex<FLOAT>>, complex<FLOAT>) {
  %c0 = arith.constant 0 : index
  %square = linalg.mul ins(%z, %z : tensor<?xcomplex<FLOAT>>, tensor<?xcomplex<FLOAT>>)
                       outs(%z : tensor<?xcomplex<FLOAT>>) -> tensor<?xcomplex<FLOAT>>
  %buffer = bufferization.to_buffer %square : tensor<?xcomplex<FLOAT>> to memref<?xcomplex<FLOAT>>
  %any = memref.cast %buffer : memref<?xcomplex<FLOAT>> to memref<*xcomplex<FLOAT>>
  func.call @printMemrefC(%any) : (memref<*xcomplex<FLOAT>>) -> ()
  %first = tensor.extract %square[%c0] : tensor<?xcomplex<FLOAT>>
  return %square, %first : tensor<?xcomplex<FLOAT>>, complex<FLOAT>
}

func.func @bits() -> i64 {
  %z = complex.constant [1.0 : f32, 2.0 : f32] : complex<f32>
  %bits = complex.bitcast %z : complex<f32> to i64
  return %bits : i64
}
