// Reductions and products, on the host and then in a kernel. The floats cancel in such a way that
// the results show the order of their sums.
memref.global "private" constant @floats : memref<12xf32> = dense<
  [1.0e8, 1.0, -1.0e8, 3.0, 0.5, 1.0e8, 2.0, -1.0e8, -0.0, 7.0, -1.5, 4.0]>
memref.global "private" constant @bytes : memref<12xi8> = dense<
  [3, -7, 100, -128, 127, 5, 9, -1, 64, 2, -33, 12]>

#mk = affine_map<(m, n, k) -> (m, k)>
#nk = affine_map<(m, n, k) -> (n, k)>
#kn = affine_map<(m, n, k) -> (k, n)>
#mn = affine_map<(m, n, k) -> (m, n)>
#matmul = {indexing_maps = [#mk, #kn, #mn], iterator_types = ["parallel", "parallel", "reduction"]}
#matmul_nt = {indexing_maps = [#mk, #nk, #mn], iterator_types = ["parallel", "parallel", "reduction"]}
#matvec = {
  indexing_maps = [affine_map<(m, k) -> (m, k)>, affine_map<(m, k) -> (k)>, affine_map<(m, k) -> (m)>],
  iterator_types = ["parallel", "reduction"]}
#row_dots = {
  indexing_maps = [affine_map<(m, k) -> (m, k)>, affine_map<(m, k) -> (m, k)>, affine_map<(m, k) -> (m)>],
  iterator_types = ["parallel", "reduction"]}
#dot = {
  indexing_maps = [affine_map<(j, k) -> (j, k)>, affine_map<(j, k) -> (j, k)>, affine_map<(j, k) -> ()>],
  iterator_types = ["reduction", "reduction"]}

func.func @exercise(%floats: memref<12xf32>, %bytes: memref<12xi8>, %two: index) {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %flat = vector.load %floats[%c0] : memref<12xf32>, vector<12xf32>
  %a = vector.shape_cast %flat : vector<12xf32> to vector<3x4xf32>
  %row = vector.extract %a[0] : vector<4xf32> from vector<3x4xf32>
  %small = vector.extract %a[2] : vector<4xf32> from vector<3x4xf32>
  %start = vector.extract %flat[4] : f32 from vector<12xf32>
  %starts = vector.broadcast %start : f32 to vector<3xf32>
  %ones = arith.constant dense<1.0> : vector<3x4xf32>

  %sum = vector.reduction <add>, %row : vector<4xf32> into f32
  %sum_from = vector.reduction <add>, %row, %start : vector<4xf32> into f32
  %product = vector.reduction <mul>, %small, %start : vector<4xf32> into f32
  %least = vector.reduction <minimumf>, %small : vector<4xf32> into f32
  %most = vector.reduction <maxnumf>, %small, %start : vector<4xf32> into f32
  %first_two = vector.create_mask %two : vector<4xi1>
  %part = vector.mask %first_two { vector.reduction <add>, %small : vector<4xf32> into f32 }
    : vector<4xi1> -> f32
  %scalars = vector.from_elements %sum, %sum_from, %product, %least, %most, %part : vector<6xf32>
  vector.print %scalars : vector<6xf32>

  %by_row = vector.multi_reduction <add>, %a, %starts [1] : vector<3x4xf32> to vector<3xf32>
  %by_column = vector.multi_reduction <maximumf>, %a, %small [0] : vector<3x4xf32> to vector<4xf32>
  %whole = vector.multi_reduction <add>, %a, %start [0, 1] : vector<3x4xf32> to f32
  vector.print %by_row : vector<3xf32>
  vector.print %by_column : vector<4xf32>
  vector.print %whole : f32
  %by_columns = vector.multi_reduction <add>, %a, %start [1, 0] : vector<3x4xf32> to f32
  vector.print %by_columns : f32
  %cube = vector.shape_cast %flat : vector<12xf32> to vector<1x3x4xf32>
  %one_start = vector.broadcast %start : f32 to vector<1xf32>
  %as_listed = vector.multi_reduction <add>, %cube, %one_start [2, 1] : vector<1x3x4xf32> to vector<1xf32>
  vector.print %as_listed : vector<1xf32>

  %square = vector.outerproduct %starts, %by_row : vector<3xf32>, vector<3xf32>
  %outer = vector.outerproduct %starts, %small, %ones : vector<3xf32>, vector<4xf32>
  %axpy = vector.outerproduct %small, %start, %small {kind = #vector.kind<maxnumf>} : vector<4xf32>, f32
  %fused = vector.fma %small, %small, %axpy : vector<4xf32>
  vector.print %outer : vector<3x4xf32>
  vector.print %fused : vector<4xf32>

  %unit = vector.extract %ones[0] : vector<4xf32> from vector<3x4xf32>
  %matmul = vector.contract #matmul_nt %a, %ones, %square : vector<3x4xf32>, vector<3x4xf32> into vector<3x3xf32>
  %matvec = vector.contract #matvec %a, %unit, %starts : vector<3x4xf32>, vector<4xf32> into vector<3xf32>
  %row_dots = vector.contract #row_dots %a, %ones, %starts : vector<3x4xf32>, vector<3x4xf32> into vector<3xf32>
  %dot = vector.contract #dot %a, %ones, %start : vector<3x4xf32>, vector<3x4xf32> into f32
  vector.print %matmul : vector<3x3xf32>
  vector.print %matvec : vector<3xf32>
  vector.print %row_dots : vector<3xf32>
  vector.print %dot : f32

  %narrow = vector.load %bytes[%c0] : memref<12xi8>, vector<12xi8>
  %wide = arith.extsi %narrow : vector<12xi8> to vector<12xi32>
  %left = vector.shape_cast %wide : vector<12xi32> to vector<3x4xi32>
  %right = vector.shape_cast %wide : vector<12xi32> to vector<4x3xi32>
  %tens = arith.constant dense<10> : vector<3x3xi32>
  %widened = vector.contract #matmul %left, %right, %tens : vector<3x4xi32>, vector<4x3xi32> into vector<3x3xi32>
  vector.print %widened : vector<3x3xi32>
  %corner = vector.create_mask %two, %c3, %two : vector<3x3x3xi1>
  %masked = vector.mask %corner {
    vector.contract #matmul %widened, %tens, %tens : vector<3x3xi32>, vector<3x3xi32> into vector<3x3xi32>
  } : vector<3x3x3xi1> -> vector<3x3xi32>
  vector.print %masked : vector<3x3xi32>

  %wrapped = vector.reduction <add>, %narrow : vector<12xi8> into i8
  %minsi = vector.reduction <minsi>, %narrow : vector<12xi8> into i8
  %minui = vector.reduction <minui>, %narrow : vector<12xi8> into i8
  %maxsi = vector.reduction <maxsi>, %narrow : vector<12xi8> into i8
  %maxui = vector.reduction <maxui>, %narrow : vector<12xi8> into i8
  %xor = vector.reduction <xor>, %narrow : vector<12xi8> into i8
  %or = vector.reduction <or>, %narrow, %xor : vector<12xi8> into i8
  %and = vector.reduction <and>, %narrow : vector<12xi8> into i8
  %integers = vector.from_elements %wrapped, %minsi, %minui, %maxsi, %maxui, %xor, %or, %and : vector<8xi8>
  vector.print %integers : vector<8xi8>
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %float_values = memref.get_global @floats : memref<12xf32>
  %byte_values = memref.get_global @bytes : memref<12xi8>
  %floats = memref.alloc() : memref<12xf32>
  %bytes = memref.alloc() : memref<12xi8>
  memref.copy %float_values, %floats : memref<12xf32> to memref<12xf32>
  memref.copy %byte_values, %bytes : memref<12xi8> to memref<12xi8>
  %c9 = arith.constant 9 : index
  %stored = memref.load %bytes[%c9] : memref<12xi8>
  %two = arith.index_cast %stored : i8 to index
  call @exercise(%floats, %bytes, %two) : (memref<12xf32>, memref<12xi8>, index) -> ()
  %floats_any = memref.cast %floats : memref<12xf32> to memref<*xf32>
  gpu.host_register %floats_any : memref<*xf32>
  %bytes_any = memref.cast %bytes : memref<12xi8> to memref<*xi8>
  gpu.host_register %bytes_any : memref<*xi8>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    func.call @exercise(%floats, %bytes, %two) : (memref<12xf32>, memref<12xi8>, index) -> ()
    gpu.terminator
  }
  return
}
