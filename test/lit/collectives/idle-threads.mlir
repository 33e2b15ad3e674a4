// Emulated subgroups take idle threads through the branch. The last one's tile has only 2 elements,
// so it must not make the cast.
// RUN: tuff-run %s --target=vulkan1.0 | FileCheck %s
// CHECK: ( 1, 3, 1, 1, 1, 3, 1, 1, 1, 3, 1, 1, 1, 1 )

memref.global @a : memref<14xi32> = dense<1>
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %a = memref.get_global @a : memref<14xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %start = affine.apply affine_map<(t) -> (t * 4)>(%tx)
    %size = affine.min affine_map<(s) -> (4, 14 - s)>(%start)
    %tile = memref.subview %a[%start] [%size] [1]
        : memref<14xi32> to memref<?xi32, strided<[1], offset: ?>>
    %is_whole = arith.cmpi eq, %size, %c4 : index
    scf.if %is_whole {
      %whole = memref.cast %tile
          : memref<?xi32, strided<[1], offset: ?>> to memref<4xi32, strided<[1], offset: ?>>
      %x = memref.load %whole[%c0] : memref<4xi32, strided<[1], offset: ?>>
      %s = gpu.subgroup_reduce add %x : (i32) -> i32
      memref.store %s, %whole[%c1] : memref<4xi32, strided<[1], offset: ?>>
    }
    gpu.terminator
  }
  %all = vector.load %a[%c0] : memref<14xi32>, vector<14xi32>
  vector.print %all : vector<14xi32>
  return
}
