// Softmax along each row. A workgroup holds one row in registers, 16 values a thread, so the row
// is read once and written once, 16 bytes at a time.
!matrix = memref<16384x4096xf32>
#column = affine_map<(part)[thread] -> (part * 1024 + thread * 4)>

func.func @softmax(%x: !matrix, %y: !matrix) {
  %c1 = arith.constant 1 : index
  %c256 = arith.constant 256 : index
  %rows = arith.constant 16384 : index
  gpu.launch blocks(%row, %by, %bz) in (%gx = %rows, %gy = %c1, %gz = %c1)
             threads(%thread, %ty, %tz) in (%sx = %c256, %sy = %c1, %sz = %c1) {
    %nothing = arith.constant dense<0.0> : vector<4x4xf32>
    %values = affine.for %part = 0 to 4 iter_args(%so_far = %nothing) -> vector<4x4xf32> {
      %column = affine.apply #column(%part)[%thread]
      %four = vector.load %x[%row, %column] : !matrix, vector<4xf32>
      %more = vector.insert %four, %so_far[%part] : vector<4xf32> into vector<4x4xf32>
      affine.yield %more : vector<4x4xf32>
    }
    %flat = vector.shape_cast %values : vector<4x4xf32> to vector<16xf32>

    %own_top = vector.reduction <maxnumf>, %flat : vector<16xf32> into f32
    %top = gpu.all_reduce maxnumf %own_top uniform {} : (f32) -> f32
    %tops = vector.broadcast %top : f32 to vector<16xf32>
    %shifted = arith.subf %flat, %tops : vector<16xf32>
    %powers = math.exp %shifted : vector<16xf32>

    %own_sum = vector.reduction <add>, %powers : vector<16xf32> into f32
    %sum = gpu.all_reduce add %own_sum uniform {} : (f32) -> f32
    %sums = vector.broadcast %sum : f32 to vector<16xf32>
    %shares = arith.divf %powers, %sums : vector<16xf32>

    %result = vector.shape_cast %shares : vector<16xf32> to vector<4x4xf32>
    affine.for %part = 0 to 4 {
      %column = affine.apply #column(%part)[%thread]
      %four = vector.extract %result[%part] : vector<4xf32> from vector<4x4xf32>
      vector.store %four, %y[%row, %column] : !matrix, vector<4xf32>
    }
    gpu.terminator
  }
  return
}
