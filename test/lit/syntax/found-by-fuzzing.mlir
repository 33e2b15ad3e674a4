// Modules that verified, and then became invalid IR or invalid SPIR-V.
// RUN: tuff-opt %s --split-input-file --verify-diagnostics --emit=spirv --all-kernels

gpu.module @m {
  gpu.func @k(%v: vector<4xui8>, %out: memref<ui8>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    // expected-error @below {{arithmetic on 'ui8' is not supported: use the signless 'i8'}}
    %sum = vector.reduction <add>, %v : vector<4xui8> into ui8
    memref.store %sum, %out[] : memref<ui8>
    gpu.return
  }
}

// -----

func.func @f(%x: f64) {
  // expected-error @below {{cannot work on f64}}
  %y = spirv.GL.Exp %x : f64
  return
}

// -----

func.func @f(%x: i64) {
  // expected-error @below {{cannot work on i64}}
  %y = spirv.BitCount %x : i64
  return
}

// -----

func.func @f(%x: f32, %n: i1) {
  // expected-error @below {{exponent}}
  %y = spirv.GL.Ldexp %x : f32, %n : i1 -> f32
  return
}

// -----

!image = !spirv.image<i32, Dim2D, NoDepth, NonArrayed, SingleSampled, NoSampler, Rgba32f>
gpu.module @m {
  // expected-error @below {{whose format does not hold that kind of number}}
  gpu.func @k(%image: !image, %out: memref<vector<2xi32>>) kernel attributes {known_block_size = array<i32: 1, 1, 1>} {
    %size = spirv.ImageQuerySize %image : !image -> vector<2xi32>
    memref.store %size, %out[] : memref<vector<2xi32>>
    gpu.return
  }
}
