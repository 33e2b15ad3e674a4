// An unranked argument whose rank shows only in a cast behind the bounds check.
func.func @double(%any: memref<*xi32>, %count: index) {
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c8, %sy = %c1, %sz = %c1) {
    %inside = arith.cmpi ult, %tx, %count : index
    scf.if %inside {
      %row = memref.cast %any : memref<*xi32> to memref<?xi32>
      %x = memref.load %row[%tx] : memref<?xi32>
      %twice = arith.addi %x, %x : i32
      memref.store %twice, %row[%tx] : memref<?xi32>
    }
    gpu.terminator
  }
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %values = arith.constant dense<[1, 2, 3, 4]> : vector<4xi32>
  %data = memref.alloc() : memref<4xi32>
  vector.store %values, %data[%c0] : memref<4xi32>, vector<4xi32>
  %any = memref.cast %data : memref<4xi32> to memref<*xi32>
  call @double(%any, %c3) : (memref<*xi32>, index) -> ()
  %doubled = vector.load %data[%c0] : memref<4xi32>, vector<4xi32>
  vector.print %doubled : vector<4xi32>
  return
}
