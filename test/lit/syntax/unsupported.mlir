// What tuff leaves out gets one error, which names the op or the type.
// RUN: tuff-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{the type 'vector<[4]xf32>' is not supported: it is scalable}}
func.func private @f(vector<[4]xf32>)

// -----

// expected-error @below {{the type 'tf32' is not supported}}
func.func private @f(memref<4xtf32>)

// -----

// expected-error @below {{the type 'f128' is not supported}}
func.func private @f(f128)

// -----

// expected-error @below {{the type 'complex<i32>' is not supported}}
func.func private @f(memref<complex<i32>>)

// -----

// expected-error @below {{the type 'i128' is not supported: integers have 1 to 64 bits}}
func.func private @f(i128)

// -----

// expected-error @below {{the type 'tuple<i1, f32>' is not supported}}
func.func private @f(tuple<i1, f32>)

// -----

// expected-error @below {{tensors are dense, and have no encoding}}
func.func private @f(tensor<4xf32, "sparse">)

// -----

// expected-error @below {{it has more than 65536 lanes}}
func.func private @f(vector<256x257xi8>)

// -----

// expected-error @below {{it has too many elements}}
func.func private @f(memref<4294967296x4294967296xi8>)

// -----

// expected-error @below {{a type has at most 16 dimensions}}
func.func private @f(memref<1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1x1xi8>)

// -----

func.func @f(%x: tensor<4xf32>) {
// expected-error @below {{the op 'tosa.abs' is not supported: run mlir-opt --tosa-to-mlprogram --tosa-to-scf --tosa-to-linalg-pipeline --tosa-to-arith=include-apply-rescale --tosa-to-tensor --canonicalize}}
  %y = tosa.abs %x : (tensor<4xf32>) -> tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<2x3x3x5xf32>) {
// expected-error @below {{the op 'linalg.winograd_filter_transform' is not supported}}
  %y = "linalg.winograd_filter_transform"(%x) : (tensor<2x3x3x5xf32>) -> tensor<6x6x5x2xf32>
  return
}

// -----

func.func @f(%m: memref<f32>) {
// expected-error @below {{unknown op 'memref.laod'; did you mean 'memref.load'?}}
  %y = memref.laod %m[] : memref<f32>
  return
}

// -----

func.func @f(%x: i32) {
// expected-error @below {{unknown op 'addi'; did you mean 'arith.addi'?}}
  %y = addi %x, %x : i32
  return
}
