// Every op that only moves lanes, on the host and then in a kernel.
memref.global "private" constant @numbers : memref<24xi32> = dense<
  [1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, -24]>

func.func @exercise(%data: memref<24xi32>, %one: index) {
  %c0 = arith.constant 0 : index
  %flat = vector.load %data[%c0] : memref<24xi32>, vector<24xi32>
  %cube = vector.shape_cast %flat : vector<24xi32> to vector<2x3x4xi32>
  %turned = vector.transpose %cube, [2, 0, 1] : vector<2x3x4xi32> to vector<4x2x3xi32>
  vector.print %turned : vector<4x2x3xi32>

  %plane = vector.extract %cube[1] : vector<3x4xi32> from vector<2x3x4xi32>
  %row = vector.extract %cube[1, 2] : vector<4xi32> from vector<2x3x4xi32>
  %lane = vector.extract %cube[0, 1, %one] : i32 from vector<2x3x4xi32>
  vector.print %row : vector<4xi32>
  %with_row = vector.insert %row, %plane[1] : vector<4xi32> into vector<3x4xi32>
  %with_lane = vector.insert %lane, %with_row[2, %one] : i32 into vector<3x4xi32>
  %with_both = vector.insert %lane, %with_row[0, 0] : i32 into vector<3x4xi32>
  vector.print %with_lane : vector<3x4xi32>
  vector.print %with_both : vector<3x4xi32>

  %column = vector.extract_strided_slice %plane {offsets = [1, 2], sizes = [2, 1], strides = [1, 1]}
    : vector<3x4xi32> to vector<2x1xi32>
  %rows = vector.extract_strided_slice %plane {offsets = [1], sizes = [2], strides = [1]}
    : vector<3x4xi32> to vector<2x4xi32>
  %stretched = vector.broadcast %column : vector<2x1xi32> to vector<2x2x3xi32>
  vector.print %stretched : vector<2x2x3xi32>
  %patched = vector.insert_strided_slice %column, %cube {offsets = [1, 0, 3], strides = [1, 1]}
    : vector<2x1xi32> into vector<2x3x4xi32>
  vector.print %patched : vector<2x3x4xi32>

  %picked = vector.shuffle %plane, %rows [4, 0, 2] : vector<3x4xi32>, vector<2x4xi32>
  vector.print %picked : vector<3x4xi32>
  %woven = vector.interleave %plane, %picked : vector<3x4xi32> -> vector<3x8xi32>
  vector.print %woven : vector<3x8xi32>
  %even, %odd = vector.deinterleave %rows : vector<2x4xi32> -> vector<2x2xi32>
  vector.print %even : vector<2x2xi32>
  vector.print %odd : vector<2x2xi32>

  %point = vector.broadcast %lane : i32 to vector<i32>
  %other = vector.load %data[%one] : memref<24xi32>, vector<i32>
  %pair = vector.interleave %point, %other : vector<i32> -> vector<2xi32>
  %three = vector.shuffle %point, %other [1, 1, 0] : vector<i32>, vector<i32>
  vector.print %point : vector<i32>
  vector.print %pair : vector<2xi32>
  vector.print %three : vector<3xi32>

  %parts:4 = vector.to_elements %row : vector<4xi32>
  %square = vector.from_elements %parts#3, %parts#0, %lane, %parts#1 : vector<2x2xi32>
  vector.print %square : vector<2x2xi32>
  %steps = vector.step : vector<3xindex>
  vector.print %steps : vector<3xindex>

  %bytes = vector.bitcast %square : vector<2x2xi32> to vector<2x8xi8>
  %halves = vector.bitcast %bytes : vector<2x8xi8> to vector<2x4xi16>
  %words = vector.bitcast %halves : vector<2x4xi16> to vector<2x2xi32>
  vector.print %bytes : vector<2x8xi8>
  vector.print %halves : vector<2x4xi16>
  vector.print %words : vector<2x2xi32>
  %first_bytes = vector.extract %bytes[0] : vector<8xi8> from vector<2x8xi8>
  %bits = vector.bitcast %first_bytes : vector<8xi8> to vector<64xi1>
  %low_bits = vector.extract_strided_slice %bits {offsets = [2], sizes = [8], strides = [1]}
    : vector<64xi1> to vector<8xi1>
  %shifted = vector.bitcast %low_bits : vector<8xi1> to vector<1xi8>
  vector.print %low_bits : vector<8xi1>
  vector.print %shifted : vector<1xi8>

  // Vectors that loops and branches carry.
  %c3 = arith.constant 3 : index
  %a, %b = scf.for %i = %c0 to %c3 step %one iter_args(%x = %even, %y = %odd)
      -> (vector<2x2xi32>, vector<2x2xi32>) {
    %is_second = arith.cmpi eq, %i, %one : index
    %next = scf.if %is_second -> vector<2x2xi32> {
      %sum = arith.addi %x, %y : vector<2x2xi32>
      scf.yield %sum : vector<2x2xi32>
    } else {
      %changed = vector.insert %lane, %x[0, 1] : i32 into vector<2x2xi32>
      scf.yield %changed : vector<2x2xi32>
    }
    scf.yield %y, %next : vector<2x2xi32>, vector<2x2xi32>
  }
  %limit = arith.constant 500 : i32
  %grown = scf.while (%x = %a) : (vector<2x2xi32>) -> vector<2x2xi32> {
    %corner = vector.extract %x[0, 0] : i32 from vector<2x2xi32>
    %goes_on = arith.cmpi slt, %corner, %limit : i32
    scf.condition(%goes_on) %x : vector<2x2xi32>
  } do {
  ^bb0(%x: vector<2x2xi32>):
    %sum = arith.addi %x, %b : vector<2x2xi32>
    scf.yield %sum : vector<2x2xi32>
  }
  vector.print str "100% of "
  vector.print %lane : i32 punctuation <comma>
  vector.print %grown : vector<2x2xi32>
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %numbers = memref.get_global @numbers : memref<24xi32>
  %data = memref.alloc() : memref<24xi32>
  memref.copy %numbers, %data : memref<24xi32> to memref<24xi32>
  %stored = memref.load %data[%c0] : memref<24xi32>
  %one = arith.index_cast %stored : i32 to index
  call @exercise(%data, %one) : (memref<24xi32>, index) -> ()
  %data_any = memref.cast %data : memref<24xi32> to memref<*xi32>
  gpu.host_register %data_any : memref<*xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    func.call @exercise(%data, %one) : (memref<24xi32>, index) -> ()
    gpu.terminator
  }
  return
}
