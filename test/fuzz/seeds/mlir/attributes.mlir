// Every kind of type, attribute and location.

#tile = affine_map<(i, j)[n] -> (i * 4 + j floordiv 2 - n, (i + 3) mod 8, -j ceildiv 3)>
#here = loc("kernel.py":3:9 to 4:1)
!texels = !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NoSampler, R32f>
!block = !spirv.struct<named, (i32 [0], !spirv.array<4 x vector<2xf32>, stride=8> [8, NonWritable]), Block>

func.func private @types(si8, ui64, bf16, none, vector<f16>, memref<*xf32, 3>, tensor<?x2xi1>,
    memref<4x?xvector<2x3xi8>, strided<[?, -1], offset: 7>, #gpu.address_space<workgroup>>,
    memref<4x4xf32, affine_map<(i, j) -> (j, i)>>, (i1) -> ((i1) -> ()), !gpu.async.token,
    !gpu.mma_matrix<16x8xf16, "AOp">, !spirv.coopmatrix<8x8xi8, Subgroup, MatrixAcc>,
    !spirv.ptr<!block, Uniform>, !spirv.sampled_image<!texels>, !other.thing<!texels, "<">)

func.func private @attributes() attributes {
  numbers = [1, -2 : i8, 0xFF : ui8, true, 1.5, -0.0 : f16, 0x7FF0000000000000 : f64, 1.0e-45 : f32],
  others = [unit, "a\22\n\00", @a::@"b c", f32, {z, "a b" = []}, array<i32: 1, -2>, array<f32>],
  dense = [dense<[[1.0, 2.5], [3.0, 4.0]]> : tensor<2x2xf32>, dense<7> : vector<3xi7>,
           dense<"0x01000200"> : vector<2xi16>, dense<"0x05"> : vector<3xi1>,
           dense<> : tensor<0xf32>, dense_resource<blob> : tensor<2xi16>],
  affine = [#tile, affine_set<(i)[n] : (i >= 0, n - i == 2, i <= 9)>],
  dialects = [#arith.fastmath<nnan, ninf>, #gpu<dim x>, #other.thing<#tile, [{(a) -> b}]> : i32]
} loc(fused<"why">[#here, callsite("f"("g":1) at unknown)])

"other.op"() <{a = 1}> ({
^entry(%x: i32 loc(#late)):
  "other.jump"(%x)[^next] : (i32) -> ()
^next:
  "other.end"() : () -> () loc(#late)
}) : () -> ()
#late = loc(unknown)

{-#
  dialect_resources: { builtin: { blob: "0x0400000001000200" } },
  external_resources: { tool: { flag: true } }
#-}
