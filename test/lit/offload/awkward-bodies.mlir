// Loops that go to the device although they allocate, mask a tile, start from an f64 constant or add
// large indices.
// RUN: tuff-run %s --offload-parallel-loops --require-device --target=vulkan1.1 | FileCheck %s

memref.global "private" @masked_tile_data : memref<10xf32> = dense<
    [0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0, 9.0]>

// CHECK: ( 0, 2, 4, 6, 8, 10, 12, 14, 16, 18 )
func.func @masked_tile() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %x = memref.get_global @masked_tile_data : memref<10xf32>
  %all = memref.cast %x : memref<10xf32> to memref<?xf32>
  %n = memref.dim %all, %c0 : memref<?xf32>
  %tiles = arith.ceildivui %n, %c4 : index
  scf.parallel (%tile) = (%c0) to (%tiles) step (%c1) {
    %zeros = arith.constant dense<0.0> : vector<4xf32>
    %first = arith.muli %tile, %c4 : index
    %left = arith.subi %n, %first : index
    %mask = vector.create_mask %left : vector<4xi1>
    %v = vector.maskedload %all[%first], %mask, %zeros
        : memref<?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
    %twice = arith.addf %v, %v : vector<4xf32>
    vector.maskedstore %all[%first], %mask, %twice : memref<?xf32>, vector<4xi1>, vector<4xf32>
    scf.reduce
  }
  %x_all = vector.load %x[%c0] : memref<10xf32>, vector<10xf32>
  vector.print %x_all : vector<10xf32>
  return
}

memref.global "private" @allocates_data : memref<4xf32> = dense<[1.0, 2.0, 3.0, 4.0]>

// CHECK: ( 1, 4, 9, 16 )
func.func @allocates() {
  %c0 = arith.constant 0 : index
  %x = memref.get_global @allocates_data : memref<4xf32>
  scf.forall (%i) in (4) {
    %scratch = memref.alloc() : memref<1xf32>
    %v = memref.load %x[%i] : memref<4xf32>
    memref.store %v, %scratch[%c0] : memref<1xf32>
    %w = memref.load %scratch[%c0] : memref<1xf32>
    %square = arith.mulf %v, %w : f32
    memref.store %square, %x[%i] : memref<4xf32>
    memref.dealloc %scratch : memref<1xf32>
  }
  %x_all = vector.load %x[%c0] : memref<4xf32>, vector<4xf32>
  vector.print %x_all : vector<4xf32>
  return
}

memref.global "private" @double_constant_data : memref<4xf32> = dense<[1.0, 2.0, 3.0, 4.0]>

// CHECK: ( 1.1, 2.1, 3.1, 4.1 )
func.func @double_constant() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %x = memref.get_global @double_constant_data : memref<4xf32>
  %epsilon = arith.constant 1.0e-1 : f64
  scf.parallel (%i) = (%c0) to (%c4) step (%c1) {
    %v = memref.load %x[%i] : memref<4xf32>
    %e = arith.truncf %epsilon : f64 to f32
    %sum = arith.addf %v, %e : f32
    memref.store %sum, %x[%i] : memref<4xf32>
    scf.reduce
  }
  %x_all = vector.load %x[%c0] : memref<4xf32>, vector<4xf32>
  vector.print %x_all : vector<4xf32>
  return
}

memref.global "private" @starts : memref<2xindex> = dense<[2000000000, 1500000000]>

// CHECK: ( 3500000000, 3500000001, 3500000002, 3500000003 )
func.func @captured_sum() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %starts = memref.get_global @starts : memref<2xindex>
  %out = memref.alloc() : memref<4xi64>
  %first = memref.load %starts[%c0] : memref<2xindex>
  %second = memref.load %starts[%c1] : memref<2xindex>
  scf.parallel (%i) = (%c0) to (%c4) step (%c1) {
    %both = arith.addi %first, %i : index
    %position = arith.addi %both, %second : index
    %wide = arith.index_cast %position : index to i64
    memref.store %wide, %out[%i] : memref<4xi64>
    scf.reduce
  }
  %out_all = vector.load %out[%c0] : memref<4xi64>, vector<4xi64>
  vector.print %out_all : vector<4xi64>
  return
}

// The op just before the loop is folded away.
// CHECK: ( 5, 5, 5, 5 )
func.func @folded_neighbour() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %out = memref.alloc() : memref<4xindex>
  %five = arith.addi %c4, %c1 : index
  scf.parallel (%i) = (%c0) to (%c4) step (%c1) {
    memref.store %five, %out[%i] : memref<4xindex>
    scf.reduce
  }
  %out_all = vector.load %out[%c0] : memref<4xindex>, vector<4xindex>
  vector.print %out_all : vector<4xindex>
  return
}

func.func @main() {
  call @masked_tile() : () -> ()
  call @allocates() : () -> ()
  call @double_constant() : () -> ()
  call @captured_sum() : () -> ()
  call @folded_neighbour() : () -> ()
  return
}
