// sincos, integer powers, and the ops that fastmath flags change: negative bases and large
// arguments stay right.
// TOLERANCE: 1e-3
func.func private @printMemrefF32(memref<*xf32>)

memref.global "private" constant @functions_x : memref<6xf32> = dense<[-3.0, -0.75, 0.25, 1.25, 2.0,
    2.5]>
func.func @functions() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = arith.constant 6 : index
  %xs = memref.get_global @functions_x : memref<6xf32>
  %out = memref.alloc() : memref<6x14xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%row, %ty, %tz) in (%sx = %rows, %sy = %c1, %sz = %c1) {
    %x = memref.load %xs[%row] : memref<6xf32>
    %size = math.absf %x : f32
    %three = arith.constant 3.0 : f32
    %minus_two = arith.constant -2 : i8
    %five = arith.constant 5 : i32
    %row_i16 = arith.index_cast %row : index to i16
    %c3 = arith.constant 3 : i16
    %n = arith.subi %row_i16, %c3 : i16
    %half = arith.truncf %x : f32 to f16
    %sine, %cosine = math.sincos %x : f32
    %half_sine, %half_cosine = math.sincos %half : f16
    %from_half = arith.extf %half_cosine : f16 to f32
    %fast_sine, %fast_cosine = math.sincos %x fastmath<fast> : f32
    %tan = math.tan %x fastmath<afn> : f32
    %log = math.log %size fastmath<afn> : f32
    %log10 = math.log10 %size fastmath<fast> : f32
    %cube = math.powf %x, %three fastmath<fast> : f32
    %scaled = arith.mulf %x, %cube : f32
    %tanh = math.tanh %scaled fastmath<fast> : f32
    %least = arith.minimumf %x, %sine fastmath<nnan,nsz> : f32
    %inverse_square = math.fpowi %x, %minus_two : f32, i8
    %fifth = math.fpowi %x, %five : f32, i32
    %nth = math.fpowi %x, %n : f32, i16
    %all = vector.from_elements %sine, %cosine, %from_half, %fast_sine, %fast_cosine, %tan, %log,
        %log10, %cube, %tanh, %least, %inverse_square, %fifth, %nth : vector<14xf32>
    vector.store %all, %out[%row, %c0] : memref<6x14xf32>, vector<14xf32>
    gpu.terminator
  }
  %any = memref.cast %out : memref<6x14xf32> to memref<*xf32>
  call @printMemrefF32(%any) : (memref<*xf32>) -> ()
  return
}

func.func @main() {
  call @functions() : () -> ()
  return
}
