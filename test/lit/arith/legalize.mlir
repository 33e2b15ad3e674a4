// What becomes of each kind of op. The programs in test/programs/arith check the results.
// RUN: tuff-opt %s --legalize-arithmetic | FileCheck %s
// RUN: tuff-opt %s --legalize-arithmetic --target=vulkan1.0,+shaderFloat64 | FileCheck %s --check-prefix=BARE
// RUN: %if float-controls2 %{ tuff-opt %s --legalize-arithmetic --target=default,+shaderFloatControls2,-losesHugeDivisors | FileCheck %s --check-prefix=CHEAP %}
// RUN: tuff-opt %s --fast-math --apply-fast-math --legalize-arithmetic | FileCheck %s --check-prefix=FAST
gpu.module @kernels {
  // CHEAP-LABEL: @cheap
  // CHEAP-NEXT: math.exp2
  // CHEAP-NEXT: math.sqrt
  // CHEAP-NEXT: arith.divf
  // CHEAP-NEXT: math.fma
  // CHEAP-NEXT: return
  func.func @cheap(%x: f32) -> f32 {
    %0 = math.exp2 %x : f32
    %1 = math.sqrt %0 : f32
    %2 = arith.divf %1, %x : f32
    %3 = math.fma %2, %1, %0 : f32
    return %3 : f32
  }

  // CHECK-LABEL: @rectify
  // CHECK: arith.cmpf ugt
  // CHECK-NEXT: arith.select
  // CHECK-NEXT: return
  // FAST-LABEL: @rectify
  // FAST: arith.maximumf {{.*}} fastmath<fast>
  func.func @rectify(%x: f32) -> f32 {
    %zero = arith.constant 0.0 : f32
    %0 = arith.maximumf %zero, %x : f32
    return %0 : f32
  }

  // CHECK-LABEL: @remainder
  // CHECK-NEXT: arith.divsi
  // CHECK-NEXT: arith.muli
  // CHECK-NEXT: arith.subi
  func.func @remainder(%x: i32, %y: i32) -> i32 {
    %0 = arith.remsi %x, %y : i32
    return %0 : i32
  }

  // CHECK-LABEL: @sine
  // CHECK-NOT: math.sin
  // CHECK: scf.if
  // CHECK: arith.mului_extended
  // FAST-LABEL: @sine
  // FAST-NEXT: math.sin {{.*}} fastmath<fast>
  func.func @sine(%x: f32) -> f32 {
    %0 = math.sin %x : f32
    return %0 : f32
  }

  // A formula stays strict whatever the op's flags, and f64 needs no i64.
  // FAST-LABEL: @logarithm
  // FAST-NOT: fastmath<fast>
  // FAST: return
  // BARE-LABEL: @logarithm
  // BARE-NOT: i64
  // BARE: spirv.Bitcast {{.*}} : f64 to vector<2xi32>
  // BARE-NOT: i64
  // BARE: return
  func.func @logarithm(%x: f64) -> f64 {
    %0 = math.log %x : f64
    return %0 : f64
  }

  // CHECK-LABEL: @narrow
  // CHECK: arith.mulf {{.*}} : f16
  // BARE-LABEL: @narrow
  // BARE-NOT: {{[if]16}}
  // BARE: return
  func.func @narrow(%word: i32) -> f32 {
    %bits = arith.trunci %word : i32 to i16
    %half = arith.bitcast %bits : i16 to f16
    %square = arith.mulf %half, %half : f16
    %0 = arith.extf %square : f16 to f32
    return %0 : f32
  }
}
