// Zeros that are constants, with infinities, NaNs and zeros that are not.

memref.global "private" constant @x : memref<6xf32> = dense<[0x7F800000, 0x7FC00000, 0.0, -0.0, -3.0, 2.0]>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c6 = arith.constant 6 : index
  %x = memref.get_global @x : memref<6xf32>
  %y = memref.alloc() : memref<16x6xf32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c6, %sy = %c1, %sz = %c1) {
    %z = arith.constant 0.0 : f32
    %nz = arith.constant -0.0 : f32
    %v = memref.load %x[%tx] : memref<6xf32>
    %r0 = arith.mulf %v, %z : f32
    %r1 = arith.mulf %v, %nz : f32
    %r2 = arith.addf %v, %z : f32
    %r3 = arith.subf %z, %v : f32
    %r4 = arith.subf %v, %nz : f32
    %r5 = arith.subf %v, %v : f32
    %r6 = arith.divf %z, %v : f32
    %r7 = arith.divf %v, %z : f32
    %r8 = arith.divf %v, %v : f32
    %r9 = arith.divf %v, %nz : f32
    %r10 = arith.divf %nz, %v : f32
    %r11 = arith.remf %v, %z : f32
    %r12 = arith.remf %z, %v : f32
    %r13 = math.fma %v, %z, %v : f32
    %r14 = math.fma %v, %v, %z : f32
    %is_negative = arith.cmpf olt, %v, %z : f32
    %mask = arith.uitofp %is_negative : i1 to f32
    %infinity = arith.constant 0x7F800000 : f32
    %masked = arith.mulf %mask, %infinity : f32
    %is_nan = math.isnan %masked : f32
    %r15 = arith.uitofp %is_nan : i1 to f32
    %i0 = arith.constant 0 : index
    memref.store %r0, %y[%i0, %tx] : memref<16x6xf32>
    %i1 = arith.constant 1 : index
    memref.store %r1, %y[%i1, %tx] : memref<16x6xf32>
    %i2 = arith.constant 2 : index
    memref.store %r2, %y[%i2, %tx] : memref<16x6xf32>
    %i3 = arith.constant 3 : index
    memref.store %r3, %y[%i3, %tx] : memref<16x6xf32>
    %i4 = arith.constant 4 : index
    memref.store %r4, %y[%i4, %tx] : memref<16x6xf32>
    %i5 = arith.constant 5 : index
    memref.store %r5, %y[%i5, %tx] : memref<16x6xf32>
    %i6 = arith.constant 6 : index
    memref.store %r6, %y[%i6, %tx] : memref<16x6xf32>
    %i7 = arith.constant 7 : index
    memref.store %r7, %y[%i7, %tx] : memref<16x6xf32>
    %i8 = arith.constant 8 : index
    memref.store %r8, %y[%i8, %tx] : memref<16x6xf32>
    %i9 = arith.constant 9 : index
    memref.store %r9, %y[%i9, %tx] : memref<16x6xf32>
    %i10 = arith.constant 10 : index
    memref.store %r10, %y[%i10, %tx] : memref<16x6xf32>
    %i11 = arith.constant 11 : index
    memref.store %r11, %y[%i11, %tx] : memref<16x6xf32>
    %i12 = arith.constant 12 : index
    memref.store %r12, %y[%i12, %tx] : memref<16x6xf32>
    %i13 = arith.constant 13 : index
    memref.store %r13, %y[%i13, %tx] : memref<16x6xf32>
    %i14 = arith.constant 14 : index
    memref.store %r14, %y[%i14, %tx] : memref<16x6xf32>
    %i15 = arith.constant 15 : index
    memref.store %r15, %y[%i15, %tx] : memref<16x6xf32>
    gpu.terminator
  }
  affine.for %i = 0 to 16 {
    %row = vector.load %y[%i, %c0] : memref<16x6xf32>, vector<6xf32>
    vector.print %row : vector<6xf32>
  }
  return
}
