// RUN: tuff-opt %s | FileCheck %s
// RUN: tuff-opt %s --mlir-print-op-generic | tuff-opt | FileCheck %s

// Maps are simplified as upstream simplifies them.
// CHECK: #map = affine_map<(d0, d1)[s0] -> (d0 * 2 - d1 + s0 * 4 - 2, d0 * 2 + d1 floordiv 2, 1, d0 mod 4, d0 * 3)>
// CHECK: #map1 = affine_map<(d0, d1)[s0] -> (d0 + s0, d0 + d1, -(d0 + d1), d0 mod 4, (d0 * s0) * 2, 0, -4, 1)>
// CHECK: #map2 = affine_map<(d0) -> ((d0 * 9223372036854775807) * 2)>
// CHECK: #set = affine_set<(d0)[s0] : (d0 - s0 >= 0, d0 - 2 == 0, -d0 + 5 >= 0)>
func.func private @affine() attributes {
  a = affine_map<(i, j)[n] -> (i*2 + 3 - j + n*4 - 5, (i*4 + j) floordiv 2, (i*4 + 7) mod 2, i - (i floordiv 4) * 4, 2*i + i)>,
  b = affine_map<(i, j)[n] -> (n + i, j + i, -(i + j), (i mod 8) mod 4, i * 2 * n, i - i, -7 floordiv 2, -7 mod 2)>,
  c = affine_map<(i) -> (i * 9223372036854775807 * 2)>,
  d = affine_set<(i)[n] : (i >= n, i == 2, i <= 5)>
}

// CHECK-LABEL: @integers
// CHECK-SAME: [1, -1 : i8, 255 : ui8, -128 : si8, true, true, -9223372036854775808 : index, -1, 18446744073709551615 : ui64]
func.func private @integers() attributes {a = [
  1 : i64, 255 : i8, 0xff : ui8, -128 : si8, 1 : i1, true, -9223372036854775808 : index,
  18446744073709551615, 18446744073709551615 : ui64]}

// CHECK-LABEL: @floats
// CHECK-SAME: a = [1.000000e-01 : f32, 1.23456788e+00 : f32, 3.0000000000000004e-01, -0.000000e+00 : f16]
// CHECK-SAME: b = [0x7FC00001 : f32, 0xFFF0000000000000 : f64, 0x7C00 : f16, 1.401300e-45 : f32, 4.940660e-324]
// CHECK-SAME: c = [1.000000e+00 : bf16, 9.007199254740992e+15, 9.007199254740994e+15]
func.func private @floats() attributes {
  a = [0.1 : f32, 1.23456789 : f32, 0.30000000000000004, -0. : f16],
  b = [0x7FC00001 : f32, 0xFFF0000000000000 : f64, 65520.0 : f16, 1.0e-45 : f32, 5.0E-324],
  c = [1.00390625 : bf16, 9007199254740993.0, 9007199254740993.000000000000000000000001]}

// CHECK-LABEL: @dense
// CHECK-SAME: a = dense<{{\[}}[1, 2], [3, -1]]> : tensor<2x2xi8>, b = dense<7> : vector<3xi16>
// CHECK-SAME: c = dense<[1, 513]> : vector<2xi16>, d = dense<1.000000e+00> : vector<8xf32>
// CHECK-SAME: e = dense<[true, false, true]> : vector<3xi1>, f = dense<> : tensor<0x2xf32>
// CHECK-SAME: g = dense_resource<blob> : tensor<2xi16>, h = array<i8: -1, 2>, i = array<f32>
func.func private @dense() attributes {
  a = dense<[[1, 2], // a comment, with a > in it
             [3, 255]]> : tensor<2x2xi8>,
  b = dense<[7, 7, 7]> : vector<3xi16>, c = dense<"0x01000102"> : vector<2xi16>,
  d = dense<"0x0000803F"> : vector<8xf32>, e = dense<"0x05"> : vector<3xi1>,
  f = dense<> : tensor<0x2xf32>, g = dense_resource<blob> : tensor<2xi16>,
  h = array<i8: 255, 2>, i = array<f32>}

// CHECK-LABEL: @"names and \C3\A9"
// CHECK-SAME: {"a b" = "\22\\\0A\09\00\C3\A9", b = @x::@"y z", c = {m = 1 : i64, z}, d = "typed" : i32}
func.func private @"names and é"() attributes {
  d = "typed" : i32, c = {z, m = 1}, b = @x::@"y z", "a b" = "\"\\\n\t\00é"}

// What tuff does not know is kept as text, with aliases written out and comments left out.
// CHECK-LABEL: @dialects
// CHECK-SAME: a = [#arith.fastmath<nnan,ninf>, #arith.fastmath<fast>, #gpu<dim x>, #gpu.address_space<private>]
// CHECK-SAME: b = #other.thing<4 : i8, vector<2xf32>, "a > b", (x) -> {y}> : i32, c = #other<"text">
#four = 4 : i8
!pair = vector<2xf32>
func.func private @dialects() attributes {
  a = [#arith.fastmath<ninf, nnan>, #arith.fastmath<fast>, #gpu<dim x>, #gpu<address_space<private>>],
  b = #other.thing<#four, !pair, // why
                   "a > b", (x) -> {y}> : i32,
  c = #other<"text">}

// Default layouts and spaces are left out, so that equal types compare equal.
// CHECK-LABEL: @types
// CHECK-SAME: (memref<4xf32>, memref<0x?xf32, strided<[?, -1], offset: 3>, 3>, memref<*xi1, #gpu.address_space<workgroup>>,
// CHECK-SAME: vector<f64>, (i7) -> (() -> ()), !other.type<vector<2xf32>>, !tuff.sampler, !gpu.mma_matrix<16x8xf16, "AOp">,
// CHECK-SAME: !spirv.ptr<!spirv.struct<s, (!spirv.array<2 x f32, stride=4> [0, NonWritable]), Block>, Uniform>,
// CHECK-SAME: !spirv.coopmatrix<8x8xi8, Subgroup, MatrixAcc>)
func.func private @types(memref<4 x f32, affine_map<(i) -> (i)>, 0>,
  memref<0x?xf32, strided<[?, -1], offset: 3>, 3>, memref<*xi1, #gpu.address_space<workgroup>>,
  vector<f64>, (i7) -> (() -> ()), !other.type<!pair>, !tuff.sampler, !gpu.mma_matrix<16x8xf16, "AOp">,
  !spirv.ptr<!spirv.struct<s, (!spirv.array<2xf32, stride = 4> [0, NonWritable]), Block>, Uniform>,
  !spirv.coopmatrix<8x8xi8, Subgroup, MatrixAcc>)

// CHECK: dialect_resources: {
// CHECK: blob: "0x0400000001000200"
{-#
  dialect_resources: { builtin: { blob: "0x0400000001000200" } },
  external_resources: { tool: { flag: true } }
#-}
