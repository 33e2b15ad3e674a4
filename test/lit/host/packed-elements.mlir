// Weights, state and temporaries of 4 bits take half a byte an element, whichever way a file has them.
// RUN: tuff-opt %s --assign-bindings | FileCheck %s --check-prefix=IR --implicit-check-not='memref<{{[0-9x]*}}xi4>,'
// IR-DAG: memref.global "private" constant @w : memref<4xi32>
// IR-DAG: memref.global "private" @cache : memref<10xi32>

// RUN: printf '\073\0\0\0\0\0\0\0{"w":{"dtype":"F4","shape":[2,16],"data_offsets":[0,16]}}  ' > %t.f4
// RUN: printf '\073\0\0\0\0\0\0\0{"w":{"dtype":"U8","shape":[2, 8],"data_offsets":[0,16]}}  ' > %t.pairs
// RUN: printf '\073\0\0\0\0\0\0\0{"w":{"dtype":"U8","shape":[2,16],"data_offsets":[0,32]}}  ' > %t.bytes
// RUN: printf '\020\062\124\166\230\272\334\376\021\021\021\021\042\042\042\042' | tee -a %t.f4 >> %t.pairs
// RUN: printf '\0\1\2\3\4\5\6\7\10\11\12\13\14\15\16\17\1\1\1\1\1\1\1\1\2\2\2\2\2\2\2\2' >> %t.bytes
// RUN: tuff-opt %s --emit=program -o %t.tuff
// RUN: for file in %t.f4 %t.pairs %t.bytes; do \
// RUN:   tuff-run %s --weights $file | FileCheck %s && \
// RUN:   tuff-run %s --weights $file --device=interpreter | FileCheck %s && \
// RUN:   tuff-run %t.tuff --weights $file | FileCheck %s || exit 1; done
// RUN: tuff-opt %s --emit=program --weights %t.bytes | tuff-run - | FileCheck %s
// CHECK:      ( ( 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3, 3 ),
// CHECK-SAME: ( 3, 3, 0, 0, 1, 1, 2, 3, 4, 6, 0, 0, -1, -1, -2, -3, -4, -6, 3 ),
// CHECK-SAME: ( 3, 3, 0, 0, 0, 0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 1, 1, 1, 3 ), ( 3, 3,

#each = affine_map<(i, j) -> (i, j)>
ml_program.global private @w(#ml_program.extern<tensor<2x16xf4E2M1FN>>) : tensor<2x16xf4E2M1FN>
ml_program.global private mutable @cache(dense<3> : tensor<4x19xi4>) : tensor<4x19xi4>

func.func @main() {
  %c0 = arith.constant 0 : index
  %w = ml_program.global_load_const @w : tensor<2x16xf4E2M1FN>
  %none = tensor.empty() : tensor<2x16xi4>
  %rounded = linalg.generic {indexing_maps = [#each, #each], iterator_types = ["parallel", "parallel"]}
      ins(%w : tensor<2x16xf4E2M1FN>) outs(%none : tensor<2x16xi4>) {
  ^bb0(%x: f4E2M1FN, %old: i4):
    %wide = arith.extf %x : f4E2M1FN to f32
    %whole = arith.fptosi %wide : f32 to i4
    linalg.yield %whole : i4
  } -> tensor<2x16xi4>
  %before = ml_program.global_load @cache : tensor<4x19xi4>
  %after = tensor.insert_slice %rounded into %before[1, 2] [2, 16] [1, 1] : tensor<2x16xi4> into tensor<4x19xi4>
  ml_program.global_store @cache = %after : tensor<4x19xi4>
  %all = arith.extsi %after : tensor<4x19xi4> to tensor<4x19xi32>
  %pad = arith.constant 0 : i32
  %shown = vector.transfer_read %all[%c0, %c0], %pad : tensor<4x19xi32>, vector<4x19xi32>
  vector.print %shown : vector<4x19xi32>
  return
}
