// --weights. NumPy and the safetensors package wrote the files.
// DEFINE: %{in} = %S/Inputs/weights
// DEFINE: %{first} = %{in}/model-00001-of-00002.safetensors
// DEFINE: %{second} = %{in}/model-00002-of-00002.safetensors

// RUN: for file in all.safetensors model.safetensors.index.json stored.npz deflated.npz; do \
// RUN:   tuff-run %s --weights %{in}/$file | FileCheck %s || exit 1; \
// RUN: done
// RUN: tuff-run %s --weights %{first} --weights %{second} --device=interpreter | FileCheck %s
// CHECK:      ( 2, 4, 6 )
// CHECK-NEXT: -8
// CHECK-NEXT: ( 10, 21, 30 )
// CHECK-NEXT: 9334

// A tied weight is named in the metadata.
// RUN: sed 's/@cache/@tied/' %s | tuff-run - --weights %{in}/all.safetensors --weights %{in}/tied.safetensors | FileCheck %s

// Each weight that a kernel reads goes to the device once, and the others not at all.
// RUN: tuff-run %s --weights %{in}/all.safetensors --profile 2>&1 | FileCheck %s --check-prefix=ONCE
// ONCE: upload 1 {{.*}} 24 0

// RUN: not tuff-run %s 2>&1 | FileCheck %s --check-prefix=NONE
// NONE: error: the tensor '{{.*}}' is extern, but no weights were given
// RUN: not tuff-run %s --weights %{first} 2>&1 | FileCheck %s --check-prefix=MISSING
// MISSING: weights.mlir:[[#]]:1: error: the weights have no tensor 'cache'; their first is '{{.+}}'
// RUN: sed 's/@table/@tables/' %s | not tuff-run - --weights %{in}/stored.npz 2>&1 | grep "no tensor 'tables'; the nearest is 'table'"
// RUN: sed 's/600xi32/601xi32/' %s | not tuff-run - --weights %{in}/all.safetensors 2>&1 | grep "'table' in .*: expected shape (601,), but it has (600,)"
// RUN: sed 's/f16/bf16/g' %s | not tuff-run - --weights %{in}/deflated.npz 2>&1 | grep "'cache' in .*: expected dtype bfloat16 (V2), but it has float16"
// RUN: not tuff-run %s --weights %{in}/all.safetensors --weights %{second} 2>&1 | grep "'cache' in .*: it is in .* too"
// RUN: for file in all.safetensors stored.npz; do head -c 2000 %{in}/$file > %t.cut; \
// RUN:   not tuff-run %s --weights %t.cut 2>&1 | grep -E "'(cache|table)'.* it is truncated" || exit 1; \
// RUN: done
// RUN: head -c 100 %{in}/all.safetensors > %t.cut && not tuff-run %s --weights %t.cut 2>&1 | grep "truncated, inside its header"
// RUN: sed 's/> {tuff/> = uninitialized {tuff/' %s | not tuff-opt 2>&1 | grep "is tuff.extern, so it takes no"
// RUN: not tuff-run %s --weights %s 2>&1 | grep "it is not a safetensors file"
// RUN: not tuff-run %s --weights %t.absent 2>&1 | grep "cannot read '.*absent'"

memref.global "private" constant @layer.scale : memref<2x3xf32> {tuff.extern}
memref.global "private" constant @"größe" : memref<2xi64> {tuff.extern}
memref.global "private" @cache : memref<3xf16> {tuff.extern}
memref.global "private" constant @table : memref<600xi32> {tuff.extern}
memref.global "private" constant @unused : memref<5xi32> {tuff.extern}
memref.global "private" @doubled : memref<3xf32> = uninitialized

func.func private @double() attributes {tuff.initializer} {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %scale = memref.get_global @layer.scale : memref<2x3xf32>
  %doubled = memref.get_global @doubled : memref<3xf32>
  gpu.launch blocks(%i, %by, %bz) in (%gx = %c3, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %x = memref.load %scale[%c0, %i] : memref<2x3xf32>
    %y = arith.addf %x, %x : f32
    memref.store %y, %doubled[%i] : memref<3xf32>
    gpu.terminator
  }
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c600 = arith.constant 600 : index
  %doubled = memref.get_global @doubled : memref<3xf32>
  %row = vector.load %doubled[%c0] : memref<3xf32>, vector<3xf32>
  vector.print %row : vector<3xf32>

  %sizes = memref.get_global @"größe" : memref<2xi64>
  %size = memref.load %sizes[%c1] : memref<2xi64>
  vector.print %size : i64

  %cache = memref.get_global @cache : memref<3xf16>
  %new = arith.constant 21.0 : f16
  memref.store %new, %cache[%c1] : memref<3xf16>
  %cached = vector.load %cache[%c0] : memref<3xf16>, vector<3xf16>
  vector.print %cached : vector<3xf16>

  %table = memref.get_global @table : memref<600xi32>
  %zero = arith.constant 0 : i32
  %total = scf.for %i = %c0 to %c600 step %c1 iter_args(%sum = %zero) -> i32 {
    %x = memref.load %table[%i] : memref<600xi32>
    %more = arith.addi %sum, %x : i32
    scf.yield %more : i32
  }
  vector.print %total : i32
  return
}
