// Atomics on elements that share a word, in buffers, in workgroup memory and in a thread's own.
!shorts = memref<2xi16, #gpu.address_space<workgroup>>
!floats = memref<4xf32, #gpu.address_space<workgroup>>

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %c24 = arith.constant 24 : index
  %bytes = memref.alloc() : memref<5xi8>
  %halves = memref.alloc() : memref<3xf16>
  %out = memref.alloc() : memref<4xf32>
  %first_bytes = arith.constant dense<[100, -3, 1, 0, 7]> : vector<5xi8>
  %first_halves = arith.constant dense<[0.5, -9.0, 3.0]> : vector<3xf16>
  vector.store %first_bytes, %bytes[%c0] : memref<5xi8>, vector<5xi8>
  vector.store %first_halves, %halves[%c0] : memref<3xf16>, vector<3xf16>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c24, %sy = %c1, %sz = %c1)
             workgroup(%shorts: !shorts, %floats: !floats) {
    %c3_i8 = arith.constant 3 : i8
    %zero_shorts = arith.constant dense<0> : vector<2xi16>
    %zero_floats = arith.constant dense<0.0> : vector<4xf32>
    %is_first = arith.cmpi eq, %tx, %c0 : index
    scf.if %is_first {
      vector.store %zero_shorts, %shorts[%c0] : !shorts, vector<2xi16>
      vector.store %zero_floats, %floats[%c0] : !floats, vector<4xf32>
    }
    gpu.barrier
    %byte = arith.index_cast %tx : index to i8
    %0 = memref.atomic_rmw addi %byte, %bytes[%c0] : (i8, memref<5xi8>) -> i8
    %1 = memref.atomic_rmw maxs %byte, %bytes[%c1] : (i8, memref<5xi8>) -> i8
    %2 = memref.atomic_rmw muli %c3_i8, %bytes[%c2] : (i8, memref<5xi8>) -> i8
    %3 = memref.generic_atomic_rmw %bytes[%c3] : memref<5xi8> {
    ^bb0(%old: i8):
      %new = arith.subi %old, %c3_i8 : i8
      memref.atomic_yield %new : i8
    }
    %half = arith.sitofp %byte : i8 to f16
    %4 = memref.atomic_rmw addf %half, %halves[%c0] : (f16, memref<3xf16>) -> f16
    %5 = memref.atomic_rmw maximumf %half, %halves[%c1] : (f16, memref<3xf16>) -> f16

    %own = memref.alloca() : memref<i16>
    %short = arith.extsi %byte : i8 to i16
    memref.store %short, %own[] : memref<i16>
    %6 = memref.atomic_rmw muli %short, %own[] : (i16, memref<i16>) -> i16
    %square = memref.load %own[] : memref<i16>
    %parity = arith.remui %tx, %c2 : index
    %7 = memref.atomic_rmw addi %square, %shorts[%parity] : (i16, !shorts) -> i16
    %float = arith.sitofp %6 : i16 to f32
    %8 = memref.atomic_rmw addf %float, %floats[%parity] : (f32, !floats) -> f32
    gpu.barrier
    scf.if %is_first {
      %sums = vector.load %floats[%c0] : !floats, vector<4xf32>
      vector.store %sums, %out[%c0] : memref<4xf32>, vector<4xf32>
      %squares = vector.load %shorts[%c0] : !shorts, vector<2xi16>
      %wide = arith.sitofp %squares : vector<2xi16> to vector<2xf32>
      vector.store %wide, %out[%c2] : memref<4xf32>, vector<2xf32>
    }
    gpu.terminator
  }
  %last_bytes = vector.load %bytes[%c0] : memref<5xi8>, vector<5xi8>
  vector.print %last_bytes : vector<5xi8>
  %last_halves = vector.load %halves[%c0] : memref<3xf16>, vector<3xf16>
  %as_floats = arith.extf %last_halves : vector<3xf16> to vector<3xf32>
  vector.print %as_floats : vector<3xf32>
  %sums = vector.load %out[%c0] : memref<4xf32>, vector<4xf32>
  vector.print %sums : vector<4xf32>
  return
}
