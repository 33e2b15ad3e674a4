// What a kernel cannot do with memory gets a located error.
// RUN: tuff-opt --decorate-layout --target=vulkan1.0,+shaderInt64 --split-input-file --verify-diagnostics %s

gpu.module @kernels {
  // expected-error @below {{has both argument 0 and argument 1 at set 0, binding 1}}
  gpu.func @k(%a: memref<f32> {spirv.interface_var_abi = #spirv.interface_var_abi<(0, 1)>}, %b: memref<f32>) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    gpu.return
  }
}

// -----

gpu.module @kernels {
  // expected-error @below {{has argument 0 of type memref<4xf32, 3>, which no launch can pass}}
  gpu.func @k(%a: memref<4xf32, 3>) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    gpu.return
  }
}

// -----

gpu.module @kernels {
  // expected-error @below {{needs to know the rank of memref<*xf32>}}
  gpu.func @k(%a: memref<*xf32>) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    gpu.return
  }
}

// -----

gpu.module @kernels {
  // expected-error @below {{is not strided; run mlir-opt --normalize-memrefs first}}
  gpu.func @k(%a: memref<8xf32, affine_map<(i) -> (i mod 2, i floordiv 2)>>) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    gpu.return
  }
}

// -----

gpu.module @kernels {
  // expected-error @below {{an array of buffers needs one dimension, of a static size}}
  gpu.func @k(%a: memref<?xmemref<f32>>) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    gpu.return
  }
}

// -----

gpu.module @kernels {
  gpu.func @k(%table: memref<2xmemref<f32>>, %a: memref<f32>, %i: index) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    // expected-error @below {{cannot change an array of buffers}}
    memref.store %a, %table[%i] : memref<2xmemref<f32>>
    gpu.return
  }
}

// -----

gpu.module @kernels {
  gpu.func @k(%n: index) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    // expected-error @below {{needs a size that is known}}
    %own = memref.alloca(%n) : memref<?xf32>
    gpu.return
  }
}

// -----

gpu.module @kernels {
  gpu.func @k(%a: memref<f32>, %n: index) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    %last = scf.for %i = %n to %n step %n iter_args(%old = %a) -> memref<f32> {
    // expected-error @below {{outlives its turn of a loop}}
    %new = memref.alloc() : memref<f32>
      memref.copy %old, %new : memref<f32> to memref<f32>
      scf.yield %new : memref<f32>
    }
    gpu.return
  }
}

// -----

gpu.module @kernels {
  gpu.func @k(%a: memref<f32>) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    // expected-error @below {{cannot take or give a memref in a kernel}}
    %address = memref.extract_aligned_pointer_as_index %a : memref<f32> -> index
    gpu.printf "%d", %address : index
    gpu.return
  }
}

// -----

gpu.module @kernels {
  gpu.func @k(%a: memref<i64>, %x: i64) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    // expected-error @below {{shaderBufferInt64Atomics}}
    %old = memref.atomic_rmw maxs %x, %a[] : (i64, memref<i64>) -> i64
    gpu.return
  }
}

// -----

gpu.module @kernels {
  // expected-error @below {{has no launch here to pass it a buffer}}
  memref.global @total : memref<f32> = dense<0.0>
  gpu.func @k(%x: f32) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    %total = memref.get_global @total : memref<f32>
    memref.store %x, %total[] : memref<f32>
    gpu.return
  }
}

// -----

gpu.module @kernels {
  // expected-error @below {{is constant, but the kernel 'k' writes it}}
  memref.global constant @one : memref<f32> = dense<1.0>
  gpu.func @k(%x: f32) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    %one = memref.get_global @one : memref<f32>
    memref.store %x, %one[] : memref<f32>
    gpu.return
  }
}

// -----

!block = !spirv.ptr<!spirv.struct<(f32)>, Uniform>
gpu.module @kernels {
  gpu.func @k(%p: !block) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    %zero = spirv.Constant 0 : i32
    %first = spirv.AccessChain %p[%zero] : !block, i32 -> !spirv.ptr<f32, Uniform>
    %x = spirv.Load "Uniform" %first : f32
    // expected-error @below {{writes argument 0, which can only be read}}
    spirv.Store "Uniform" %first, %x : f32
    gpu.return
  }
}

// -----

gpu.module @kernels {
  // expected-error @below {{has a block with i1 in it}}
  gpu.func @k(%p: !spirv.ptr<!spirv.struct<(i1)>, StorageBuffer>) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    gpu.return
  }
}

// -----

gpu.module @kernels {
  // expected-error @below {{has a runtime array that is not the last member}}
  gpu.func @k(%p: !spirv.ptr<!spirv.struct<(!spirv.rtarray<f32>, f32)>, StorageBuffer>) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    gpu.return
  }
}

// -----

gpu.module @kernels {
  // expected-error @below {{has a runtime array outside a storage buffer}}
  gpu.func @k(%p: !spirv.ptr<!spirv.struct<(!spirv.rtarray<f32>)>, Uniform>) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    gpu.return
  }
}

// -----

gpu.module @kernels {
  // expected-error @below {{a buffer must hold a !spirv.struct}}
  gpu.func @k(%p: !spirv.ptr<f32, StorageBuffer>) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    gpu.return
  }
}

// -----

gpu.module @kernels {
  // expected-error @below {{whose member at offset 4 overlaps the one at 0}}
  gpu.func @k(%p: !spirv.ptr<!spirv.struct<(vector<2xf32> [0], f32 [4])>, StorageBuffer>) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    gpu.return
  }
}

// -----

gpu.module @kernels {
  // expected-error @below {{the offset 4, which must be a multiple of 16 without scalarBlockLayout}}
  gpu.func @k(%p: !spirv.ptr<!spirv.struct<(f32 [0], vector<3xf32> [4])>, StorageBuffer>) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    gpu.return
  }
}

// -----

gpu.module @kernels {
  // expected-error @below {{the stride 4, which must be a multiple of 16 without uniformBufferStandardLayout}}
  gpu.func @k(%p: !spirv.ptr<!spirv.struct<(!spirv.array<2 x f32, stride=4> [0])>, Uniform>) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    gpu.return
  }
}

// -----

gpu.module @kernels {
  // expected-error @below {{needs scalarBlockLayout for the scalar layout}}
  gpu.func @k(%p: !spirv.ptr<!spirv.struct<(f32)>, StorageBuffer> {tuff.layout = "scalar"}) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    gpu.return
  }
}

// -----

gpu.module @kernels {
  // expected-error @below {{needs "std430", "std140" or "scalar"}}
  gpu.func @k(%p: !spirv.ptr<!spirv.struct<(f32)>, StorageBuffer> {tuff.layout = "packed"}) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    gpu.return
  }
}

// -----

gpu.module @kernels {
  // expected-error @below {{storage_class<PushConstant>>, which no launch can pass}}
  gpu.func @k(%a: memref<4xf32, #spirv.storage_class<PushConstant>>) kernel
      attributes {known_block_size = array<i32: 1, 1, 1>} {
    gpu.return
  }
}
