// math.fma rounds once. The squares are not f32 numbers, and the narrow products are ties.

memref.global "private" @x : memref<4xf32> = dense<[4097.0, 8193.0, 16385.0, 3.0]>
memref.global "private" @y : memref<4xf32> = dense<[-16785408.0, -67125248.0, -268468224.0, -8.0]>
memref.global "private" @ties : memref<4x2xf32> = dense<[[683.0, 87.0], [683.0, 87.0], [685.0, 89.0],
    [685.0, 89.0]]>
memref.global "private" @nudges : memref<4xf32> = dense<[1.0e-05, -1.0e-05, 1.0e-05, -1.0e-05]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %x = memref.get_global @x : memref<4xf32>
  %y = memref.get_global @y : memref<4xf32>
  %ties = memref.get_global @ties : memref<4x2xf32>
  %nudges = memref.get_global @nudges : memref<4xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %a = memref.load %x[%tx] : memref<4xf32>
    %c = memref.load %y[%tx] : memref<4xf32>
    %r = math.fma %a, %a, %c : f32
    memref.store %r, %y[%tx] : memref<4xf32>
    %nudge = memref.load %nudges[%tx] : memref<4xf32>
    %third = memref.load %ties[%tx, %c0] : memref<4x2xf32>
    %half_three = arith.constant 3.0 : f16
    %half_third = arith.truncf %third : f32 to f16
    %half_nudge = arith.truncf %nudge : f32 to f16
    %half = math.fma %half_third, %half_three, %half_nudge : f16
    %from_half = arith.extf %half : f16 to f32
    memref.store %from_half, %ties[%tx, %c0] : memref<4x2xf32>
    %small = arith.constant 1.0e-20 : f32
    %tiny = arith.mulf %nudge, %small : f32
    %other = memref.load %ties[%tx, %c1] : memref<4x2xf32>
    %brain_three = arith.constant 3.0 : bf16
    %brain_third = arith.truncf %other : f32 to bf16
    %brain_nudge = arith.truncf %tiny : f32 to bf16
    %brain = math.fma %brain_third, %brain_three, %brain_nudge : bf16
    %from_brain = arith.extf %brain : bf16 to f32
    memref.store %from_brain, %ties[%tx, %c1] : memref<4x2xf32>
    gpu.terminator
  }
  %y_all = vector.load %y[%c0] : memref<4xf32>, vector<4xf32>
  vector.print %y_all : vector<4xf32>
  %ties_all = vector.load %ties[%c0, %c0] : memref<4x2xf32>, vector<4x2xf32>
  vector.print %ties_all : vector<4x2xf32>
  return
}
