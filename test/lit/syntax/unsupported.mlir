// What tuff leaves out gets one error, which names the op or the type.
// RUN: tuff-opt %s --split-input-file --verify-diagnostics

// expected-error @below {{the type 'vector<[4]xf32>' is not supported: it is scalable}}
func.func private @f(vector<[4]xf32>)

// -----

// expected-error @below {{the type 'f8E4M3FN' is not supported}}
func.func private @f(memref<4xf8E4M3FN>)

// -----

// expected-error @below {{the type 'f128' is not supported}}
func.func private @f(f128)

// -----

// expected-error @below {{the type 'complex<f32>' is not supported}}
func.func private @f(memref<complex<f32>>)

// -----

// expected-error @below {{the type 'i128' is not supported: integers have 1 to 64 bits}}
func.func private @f(i128)

// -----

// expected-error @below {{the type 'tuple<i1, f32>' is not supported}}
func.func private @f(tuple<i1, f32>)

// -----

// expected-error @below {{--one-shot-bufferize}}
func.func private @f(tensor<*xf32>)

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

func.func @f(%x: f32, %m: memref<4xf32>) {
// expected-error @below {{the op 'linalg.fill' is not supported: run mlir-opt --one-shot-bufferize}}
  linalg.fill ins(%x : f32) outs(%m : memref<4xf32>)
  return
}

// -----

func.func @f() {
// expected-error @below {{the op 'tensor.empty' is not supported: run mlir-opt}}
  %t = "tensor.empty"() : () -> tensor<4xf32>
  return
}

// -----

func.func @f(%x: tensor<4xf32>) {
// expected-error @below {{--convert-elementwise-to-linalg}}
  %y = arith.addf %x, %x : tensor<4xf32>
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
