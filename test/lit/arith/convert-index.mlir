// RUN: tuff-opt %s --convert-index-to-arith | FileCheck %s --implicit-check-not=index.
// CHECK-LABEL: @host
// CHECK: %[[BITS:.*]] = arith.constant 64 : index
// CHECK: %[[QUOTIENT:.*]] = arith.ceildivsi %{{.*}}, %[[BITS]] : index
// CHECK: arith.cmpi ule, %[[QUOTIENT]]
// CHECK: arith.index_castui %[[QUOTIENT]] : index to i16
func.func @host(%x: index) -> (i1, i16) {
  %bits = index.sizeof
  %0 = index.ceildivs %x, %bits
  %1 = index.cmp ule(%0, %x)
  %2 = index.castu %0 : index to i16
  return %1, %2 : i1, i16
}

gpu.module @kernels {
  // CHECK-LABEL: @device
  // CHECK: arith.constant 64 : index
  func.func @device() -> index {
    %bits = index.sizeof
    return %bits : index
  }
}
