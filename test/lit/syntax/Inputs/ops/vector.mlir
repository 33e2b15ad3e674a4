// Every op of the vector dialect.

func.func @elements(%m: vector<2x4xf32>, %v: vector<4xf32>, %z: vector<f32>, %f: f32, %i: index) {
  %0 = vector.extract %m[1, %i] : f32 from vector<2x4xf32>
  %1 = vector.extract %m[0] : vector<4xf32> from vector<2x4xf32>
  %2 = vector.extract %z[] : f32 from vector<f32>
  %3 = vector.insert %v, %m[%i] : vector<4xf32> into vector<2x4xf32>
  %4 = vector.insert %f, %v[-1] : f32 into vector<4xf32>
  %5 = vector.from_elements %f, %0 : vector<1x2xf32>
  %6:4 = vector.to_elements %v : vector<4xf32>
  %7 = vector.extract_strided_slice %m {offsets = [0, 1], sizes = [2, 2], strides = [1, 1]} : vector<2x4xf32> to vector<2x2xf32>
  %8 = vector.insert_strided_slice %v, %m {offsets = [1, 0], strides = [1]} : vector<4xf32> into vector<2x4xf32>
  return
}

func.func @shapes(%m: vector<2x4xf32>, %v: vector<4xf32>, %f: f32) {
  %0 = vector.broadcast %f : f32 to vector<3xf32>
  %1 = vector.broadcast %v : vector<4xf32> to vector<2x4xf32>
  %2 = vector.shape_cast %m : vector<2x4xf32> to vector<8xf32>
  %3 = vector.bitcast %m : vector<2x4xf32> to vector<2x16xi8>
  %4 = vector.transpose %m, [1, 0] : vector<2x4xf32> to vector<4x2xf32>
  %5 = vector.shuffle %v, %0 [6, -1, 0] : vector<4xf32>, vector<3xf32>
  %6 = vector.interleave %v, %v : vector<4xf32> -> vector<8xf32>
  %even, %odd = vector.deinterleave %m : vector<2x4xf32> -> vector<2x2xf32>
  %7 = vector.step : vector<5xindex>
  return
}

func.func @printing(%v: vector<4xf32>, %i: i32) {
  vector.print %v : vector<4xf32>
  vector.print %i : i32 punctuation <comma>
  vector.print punctuation <open>
  vector.print str "text\n"
  return
}

func.func @reductions(%m: vector<2x4xf32>, %v: vector<4xf32>, %f: f32, %w: vector<2xi32>) {
  %0 = vector.fma %v, %v, %v : vector<4xf32>
  %1 = vector.reduction <add>, %v, %f fastmath<reassoc> : vector<4xf32> into f32
  %2 = vector.reduction <xor>, %w : vector<2xi32> into i32
  %3 = vector.multi_reduction <maximumf>, %m, %v [0] : vector<2x4xf32> to vector<4xf32>
  %4:2 = vector.scan <mul>, %m, %v {inclusive = true, reduction_dim = 0} : vector<2x4xf32>, vector<4xf32>
  return
}

func.func @products(%m: vector<2x4xf32>, %u: vector<2xf32>, %v: vector<4xf32>, %f: f32) {
  %0 = vector.outerproduct %u, %v : vector<2xf32>, vector<4xf32>
  %1 = vector.outerproduct %u, %v, %m {kind = #vector.kind<minnumf>} : vector<2xf32>, vector<4xf32>
  %2 = vector.outerproduct %v, %f : vector<4xf32>, f32
  %3 = vector.contract {indexing_maps = [affine_map<(i, k) -> (i, k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>], iterator_types = ["parallel", "reduction"]} %m, %v, %u : vector<2x4xf32>, vector<4xf32> into vector<2xf32>
  return
}

func.func @masks(%m: memref<?xf32>, %v: vector<4xf32>, %f: f32, %i: index) {
  %0 = vector.constant_mask [1, 3] : vector<2x4xi1>
  %1 = vector.create_mask %i : vector<4xi1>
  %2 = vector.mask %1 { vector.reduction <add>, %v : vector<4xf32> into f32 } : vector<4xi1> -> f32
  vector.mask %1 { vector.transfer_write %v, %m[%i] : vector<4xf32>, memref<?xf32> } : vector<4xi1>
  %3 = vector.mask %1, %v { vector.yield %v : vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  return
}

func.func @accesses(%m: memref<8x8xf32>, %k: vector<4xi1>, %x: vector<4xi32>, %i: index) {
  %v = vector.load %m[%i, %i] {alignment = 16} : memref<8x8xf32>, vector<4xf32>
  vector.store %v, %m[%i, %i] {nontemporal = true} : memref<8x8xf32>, vector<4xf32>
  %0 = vector.maskedload %m[%i, %i], %k, %v : memref<8x8xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.maskedstore %m[%i, %i], %k, %v : memref<8x8xf32>, vector<4xi1>, vector<4xf32>
  %1 = vector.expandload %m[%i, %i], %k, %v : memref<8x8xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.compressstore %m[%i, %i], %k, %v : memref<8x8xf32>, vector<4xi1>, vector<4xf32>
  %2 = vector.gather %m[%i, %i] [%x], %k, %v : memref<8x8xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.scatter %m[%i, %i] [%x], %k, %v : memref<8x8xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32>
  %3 = vector.type_cast %m : memref<8x8xf32> to memref<vector<8x8xf32>>
  return
}

func.func @transfers(%m: memref<?x8xf32>, %n: memref<4xvector<2xf32>>, %k: vector<4xi1>, %p: vector<2xf32>, %f: f32, %i: index) {
  %0 = vector.transfer_read %m[%i, %i], %f, %k : memref<?x8xf32>, vector<4xf32>
  %1 = vector.transfer_read %m[%i, %i], %f {in_bounds = [true, false], permutation_map = affine_map<(i, j) -> (0, i)>} : memref<?x8xf32>, vector<2x4xf32>
  %2 = vector.transfer_read %n[%i], %p : memref<4xvector<2xf32>>, vector<3x2xf32>
  vector.transfer_write %0, %m[%i, %i], %k {in_bounds = [true]} : vector<4xf32>, memref<?x8xf32>
  vector.transfer_write %1, %m[%i, %i] {permutation_map = affine_map<(i, j) -> (j, i)>} : vector<2x4xf32>, memref<?x8xf32>
  return
}
