// --input and --output. NumPy 1.24 wrote the files in Inputs, and tuff-run writes the same bytes.
// DEFINE: %{scale} = tuff-run %s --entry scale --output %t.npy --input

// RUN: for file in plain version2 version3 big-endian fortran; do \
// RUN:   %{scale} %S/Inputs/$file.npy --input 3.5 && cmp %t.npy %S/Inputs/scaled.npy || exit 1; \
// RUN: done
// RUN: %{scale} %S/Inputs/plain.npy --input %S/Inputs/scalar.npy --check && cmp %t.npy %S/Inputs/scaled.npy
// RUN: for dtype in "'<f'      " "'float32' " "'=f4'     " '"single"  '; do \
// RUN:   LC_ALL=C sed "1s/'<f4', 'fortran_order': /$dtype,'fortran_order':/; 1s/}   /}/" %S/Inputs/plain.npy > %t.spelt.npy; \
// RUN:   %{scale} %t.spelt.npy --input 3.5 && cmp %t.npy %S/Inputs/scaled.npy || exit 1; \
// RUN: done
// RUN: %{scale} %S/Inputs/empty.npy --input 2 && cmp %t.npy %S/Inputs/empty.npy
// RUN: %{scale} %S/Inputs/plain.npy --input 1 --input %S/Inputs/scaled.npy && cmp %t.npy %S/Inputs/plain.npy
func.func @scale(%in: memref<?x3xf32>, %factor: f32, %out: memref<?x3xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %rows = memref.dim %in, %c0 : memref<?x3xf32>
  gpu.launch blocks(%row, %by, %bz) in (%gx = %rows, %gy = %c1, %gz = %c1)
             threads(%column, %ty, %tz) in (%sx = %c3, %sy = %c1, %sz = %c1) {
    %x = memref.load %in[%row, %column] : memref<?x3xf32>
    %y = arith.mulf %x, %factor : f32
    memref.store %y, %out[%row, %column] : memref<?x3xf32>
    gpu.terminator
  }
  return
}

// RUN: not %{scale} %S/Inputs/doubles.npy --input 1 2>&1 | FileCheck %s --check-prefix=DTYPE
// DTYPE: error: argument 0 of 'scale' is memref<?x3xf32>: expected dtype float32, but '{{.*}}doubles.npy' has float64
// RUN: not %{scale} %S/Inputs/row.npy --input 1 2>&1 | FileCheck %s --check-prefix=SHAPE
// SHAPE: expected shape (?, 3), but '{{.*}}row.npy' has (3,)
// RUN: not %{scale} %S/Inputs/structured.npy --input 1 2>&1 | grep 'dtype is structured'
// RUN: not %{scale} %s --input 1 2>&1 | grep 'it is not a .npy file'
// RUN: head -c 140 %S/Inputs/plain.npy > %t.cut && not %{scale} %t.cut --input 1 2>&1 | grep 'cut short'
// RUN: head -c 40 %S/Inputs/plain.npy > %t.cut && not %{scale} %t.cut --input 1 2>&1 | grep 'inside its header'
// RUN: not %{scale} %S/Inputs/plain.npy 2>&1 | grep 'argument 1 .* needs an --input'
// RUN: not %{scale} %S/Inputs/plain.npy --input 1e39 2>&1 | grep "'1e39' is not such a number"
// RUN: not %{scale} 2 --input 1 2>&1 | grep 'needs a .npy file'

// Results are saved first, and those that are not saved are printed.
// RUN: tuff-run %s --entry echo --input %S/Inputs/fortran-3d.npy --input %S/Inputs/flags.npy \
// RUN:   --input 3.5 --input -128 --output %t.0 --output %t.1 --output %t.2 | grep -x -- -128
// RUN: cmp %t.0 %S/Inputs/cube.npy && cmp %t.1 %S/Inputs/flags.npy && cmp %t.2 %S/Inputs/scalar.npy
// RUN: echo precious > %t.0 && not tuff-run %s --entry echo --input %S/Inputs/cube.npy --input %S/Inputs/flags.npy \
// RUN:   --input 3.5 --input 1 --output %t.0 --output %t.missing/1 2>&1 | grep 'cannot write'
// RUN: not tuff-run %s --entry echo --input %S/Inputs/cube.npy --input %S/Inputs/flags.npy \
// RUN:   --input 3.5 --input 1 --output %t.0 > /dev/full && grep -x precious %t.0
// RUN: not tuff-run %s --entry echo --input %S/Inputs/cube.npy --input %S/Inputs/flags.npy \
// RUN:   --input 3.5 --input 256 2>&1 | grep "argument 3 of 'echo' is i8: '256' is not such a number"
func.func @echo(%any: memref<*xi16>, %mask: vector<2xi1>, %x: f32, %n: i8) -> (memref<*xi16>, vector<2xi1>, f32, i8) {
  return %any, %mask, %x, %n : memref<*xi16>, vector<2xi1>, f32, i8
}
