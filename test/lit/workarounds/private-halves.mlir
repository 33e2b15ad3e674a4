// With an array of 16-bit integers, NVIDIA's compiler can give the -1 the upper half of whatever
// was in its register before.

// RUN: tuff-opt %s --emit=spirv-asm --validate | FileCheck %s --check-prefix=WORDS
// RUN: tuff-run %s | FileCheck %s
// WORDS-NOT: _ptr_Function{{.*}}ushort
// WORDS:     OpVariable %_ptr_Function__arr_uint_uint_2 Function
// CHECK:     ( 1000002, 2000005, 3000008, 4000015 )

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %inputs = arith.constant dense<[1, 2, 3, 4]> : vector<4xi32>
  %data = memref.alloc() : memref<4xi32>
  vector.store %inputs, %data[%c0] : memref<4xi32>, vector<4xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %halves = memref.alloca() : memref<4xi16>
    %own = arith.index_cast %tx : index to i16
    %minus = arith.constant -1 : i16
    affine.store %own, %halves[0] : memref<4xi16>
    affine.store %own, %halves[1] : memref<4xi16>
    affine.store %own, %halves[2] : memref<4xi16>
    affine.store %minus, %halves[3] : memref<4xi16>
    memref.store %minus, %halves[%tx] : memref<4xi16>
    %x = memref.load %data[%tx] : memref<4xi32>
    %four = arith.constant 4 : i32
    %is_small = arith.cmpi slt, %x, %four : i32
    %c3 = arith.constant 3 : index
    %at = arith.select %is_small, %c3, %c0 : index
    %half = memref.load %halves[%at] : memref<4xi16>
    %word = arith.extsi %half : i16 to i32
    %prime = arith.constant 1000003 : i32
    %scaled = arith.muli %x, %prime : i32
    %sum = arith.addi %scaled, %word : i32
    memref.store %sum, %data[%tx] : memref<4xi32>
    gpu.terminator
  }
  %sums = vector.load %data[%c0] : memref<4xi32>, vector<4xi32>
  vector.print %sums : vector<4xi32>
  return
}
