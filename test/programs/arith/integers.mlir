// Every integer op on i1, i8, i16 and i32. A row for each pair of edge values, and a column for
// each result.
func.func private @printMemrefI32(memref<*xi32>)

memref.global "private" constant @on_i1_x : memref<4xi1> = dense<[false, true, false, true]>
memref.global "private" constant @on_i1_y : memref<4xi1> = dense<[true, true, false, false]>
func.func @on_i1() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = arith.constant 4 : index
  %xs = memref.get_global @on_i1_x : memref<4xi1>
  %ys = memref.get_global @on_i1_y : memref<4xi1>
  %out = memref.alloc() : memref<4x21xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%row, %ty, %tz) in (%sx = %rows, %sy = %c1, %sz = %c1) {
    %x = memref.load %xs[%row] : memref<4xi1>
    %y = memref.load %ys[%row] : memref<4xi1>
    %addi = arith.addi %x, %y : i1
    %subi = arith.subi %x, %y : i1
    %muli = arith.muli %x, %y : i1
    %andi = arith.andi %x, %y : i1
    %ori = arith.ori %x, %y : i1
    %xori = arith.xori %x, %y : i1
    %minsi = arith.minsi %x, %y : i1
    %minui = arith.minui %x, %y : i1
    %maxsi = arith.maxsi %x, %y : i1
    %maxui = arith.maxui %x, %y : i1
    %absi = math.absi %x : i1
    %ctlz = math.ctlz %x : i1
    %cttz = math.cttz %x : i1
    %ctpop = math.ctpop %x : i1
    %sum, %carry = arith.addui_extended %x, %y : i1, i1
    %low_s, %high_s = arith.mulsi_extended %x, %y : i1
    %low_u, %high_u = arith.mului_extended %x, %y : i1
    %slt = arith.cmpi slt, %x, %y : i1
    %ule = arith.cmpi ule, %x, %y : i1
    %if_carry = arith.select %carry, %x, %y : i1
    %if_slt = arith.select %slt, %x, %y : i1
    %if_ule = arith.select %ule, %x, %y : i1
    %all = vector.from_elements %addi, %subi, %muli, %andi, %ori, %xori, %minsi, %minui, %maxsi,
        %maxui, %absi, %ctlz, %cttz, %ctpop, %sum, %low_s, %high_s, %high_u, %if_carry, %if_slt,
        %if_ule : vector<21xi1>
    %shown = arith.extsi %all : vector<21xi1> to vector<21xi32>
    vector.store %shown, %out[%row, %c0] : memref<4x21xi32>, vector<21xi32>
    gpu.terminator
  }
  %any = memref.cast %out : memref<4x21xi32> to memref<*xi32>
  call @printMemrefI32(%any) : (memref<*xi32>) -> ()
  return
}

memref.global "private" constant @on_i8_x : memref<16xi8> = dense<[0, 7, -7, 7, -7, -8, -128, -128,
    127, -128, 127, -1, -1, 1, 84, -26]>
memref.global "private" constant @on_i8_y : memref<16xi8> = dense<[1, 2, 2, -2, -2, 4, 1, 127, -128,
    -128, -1, -1, 127, -3, 5, 18]>
func.func @on_i8() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = arith.constant 16 : index
  %xs = memref.get_global @on_i8_x : memref<16xi8>
  %ys = memref.get_global @on_i8_y : memref<16xi8>
  %out = memref.alloc() : memref<16x33xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%row, %ty, %tz) in (%sx = %rows, %sy = %c1, %sz = %c1) {
    %x = memref.load %xs[%row] : memref<16xi8>
    %y = memref.load %ys[%row] : memref<16xi8>
    %addi = arith.addi %x, %y : i8
    %subi = arith.subi %x, %y : i8
    %muli = arith.muli %x, %y : i8
    %andi = arith.andi %x, %y : i8
    %ori = arith.ori %x, %y : i8
    %xori = arith.xori %x, %y : i8
    %minsi = arith.minsi %x, %y : i8
    %minui = arith.minui %x, %y : i8
    %maxsi = arith.maxsi %x, %y : i8
    %maxui = arith.maxui %x, %y : i8
    %divsi = arith.divsi %x, %y : i8
    %divui = arith.divui %x, %y : i8
    %remsi = arith.remsi %x, %y : i8
    %remui = arith.remui %x, %y : i8
    %ceildivsi = arith.ceildivsi %x, %y : i8
    %ceildivui = arith.ceildivui %x, %y : i8
    %floordivsi = arith.floordivsi %x, %y : i8
    %c4 = arith.constant 4 : i8
    %top = arith.constant 7 : i8
    %count = arith.andi %y, %top : i8
    %quarter = arith.floordivsi %x, %c4 : i8
    %shli = arith.shli %x, %count : i8
    %shrsi = arith.shrsi %x, %count : i8
    %shrui = arith.shrui %x, %count : i8
    %ipowi = math.ipowi %x, %y : i8
    %absi = math.absi %x : i8
    %ctlz = math.ctlz %x : i8
    %cttz = math.cttz %x : i8
    %ctpop = math.ctpop %x : i8
    %sum, %carry = arith.addui_extended %x, %y : i8, i1
    %low_s, %high_s = arith.mulsi_extended %x, %y : i8
    %low_u, %high_u = arith.mului_extended %x, %y : i8
    %slt = arith.cmpi slt, %x, %y : i8
    %ule = arith.cmpi ule, %x, %y : i8
    %if_carry = arith.select %carry, %x, %y : i8
    %if_slt = arith.select %slt, %x, %y : i8
    %if_ule = arith.select %ule, %x, %y : i8
    %all = vector.from_elements %addi, %subi, %muli, %andi, %ori, %xori, %minsi, %minui, %maxsi,
        %maxui, %divsi, %divui, %remsi, %remui, %ceildivsi, %ceildivui, %floordivsi, %quarter,
        %shli, %shrsi, %shrui, %ipowi, %absi, %ctlz, %cttz, %ctpop, %sum, %low_s, %high_s, %high_u,
        %if_carry, %if_slt, %if_ule : vector<33xi8>
    %shown = arith.extsi %all : vector<33xi8> to vector<33xi32>
    vector.store %shown, %out[%row, %c0] : memref<16x33xi32>, vector<33xi32>
    gpu.terminator
  }
  %any = memref.cast %out : memref<16x33xi32> to memref<*xi32>
  call @printMemrefI32(%any) : (memref<*xi32>) -> ()
  return
}

memref.global "private" constant @on_i16_x : memref<16xi16> = dense<[0, 7, -7, 7, -7, -8, -32768,
    -32768, 32767, -32768, 32767, -1, -1, 1, 21844, -6554]>
memref.global "private" constant @on_i16_y : memref<16xi16> = dense<[1, 2, 2, -2, -2, 4, 1, 32767,
    -32768, -32768, -1, -1, 32767, -3, 5, 4681]>
func.func @on_i16() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = arith.constant 16 : index
  %xs = memref.get_global @on_i16_x : memref<16xi16>
  %ys = memref.get_global @on_i16_y : memref<16xi16>
  %out = memref.alloc() : memref<16x33xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%row, %ty, %tz) in (%sx = %rows, %sy = %c1, %sz = %c1) {
    %x = memref.load %xs[%row] : memref<16xi16>
    %y = memref.load %ys[%row] : memref<16xi16>
    %addi = arith.addi %x, %y : i16
    %subi = arith.subi %x, %y : i16
    %muli = arith.muli %x, %y : i16
    %andi = arith.andi %x, %y : i16
    %ori = arith.ori %x, %y : i16
    %xori = arith.xori %x, %y : i16
    %minsi = arith.minsi %x, %y : i16
    %minui = arith.minui %x, %y : i16
    %maxsi = arith.maxsi %x, %y : i16
    %maxui = arith.maxui %x, %y : i16
    %divsi = arith.divsi %x, %y : i16
    %divui = arith.divui %x, %y : i16
    %remsi = arith.remsi %x, %y : i16
    %remui = arith.remui %x, %y : i16
    %ceildivsi = arith.ceildivsi %x, %y : i16
    %ceildivui = arith.ceildivui %x, %y : i16
    %floordivsi = arith.floordivsi %x, %y : i16
    %c4 = arith.constant 4 : i16
    %top = arith.constant 15 : i16
    %count = arith.andi %y, %top : i16
    %quarter = arith.floordivsi %x, %c4 : i16
    %shli = arith.shli %x, %count : i16
    %shrsi = arith.shrsi %x, %count : i16
    %shrui = arith.shrui %x, %count : i16
    %ipowi = math.ipowi %x, %y : i16
    %absi = math.absi %x : i16
    %ctlz = math.ctlz %x : i16
    %cttz = math.cttz %x : i16
    %ctpop = math.ctpop %x : i16
    %sum, %carry = arith.addui_extended %x, %y : i16, i1
    %low_s, %high_s = arith.mulsi_extended %x, %y : i16
    %low_u, %high_u = arith.mului_extended %x, %y : i16
    %slt = arith.cmpi slt, %x, %y : i16
    %ule = arith.cmpi ule, %x, %y : i16
    %if_carry = arith.select %carry, %x, %y : i16
    %if_slt = arith.select %slt, %x, %y : i16
    %if_ule = arith.select %ule, %x, %y : i16
    %all = vector.from_elements %addi, %subi, %muli, %andi, %ori, %xori, %minsi, %minui, %maxsi,
        %maxui, %divsi, %divui, %remsi, %remui, %ceildivsi, %ceildivui, %floordivsi, %quarter,
        %shli, %shrsi, %shrui, %ipowi, %absi, %ctlz, %cttz, %ctpop, %sum, %low_s, %high_s, %high_u,
        %if_carry, %if_slt, %if_ule : vector<33xi16>
    %shown = arith.extsi %all : vector<33xi16> to vector<33xi32>
    vector.store %shown, %out[%row, %c0] : memref<16x33xi32>, vector<33xi32>
    gpu.terminator
  }
  %any = memref.cast %out : memref<16x33xi32> to memref<*xi32>
  call @printMemrefI32(%any) : (memref<*xi32>) -> ()
  return
}

memref.global "private" constant @on_i32_x : memref<16xi32> = dense<[0, 7, -7, 7, -7, -8,
    -2147483648, -2147483648, 2147483647, -2147483648, 2147483647, -1, -1, 1, 1431655764,
    -429496730]>
memref.global "private" constant @on_i32_y : memref<16xi32> = dense<[1, 2, 2, -2, -2, 4, 1,
    2147483647, -2147483648, -2147483648, -1, -1, 2147483647, -3, 5, 306783378]>
func.func @on_i32() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = arith.constant 16 : index
  %xs = memref.get_global @on_i32_x : memref<16xi32>
  %ys = memref.get_global @on_i32_y : memref<16xi32>
  %out = memref.alloc() : memref<16x33xi32>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%row, %ty, %tz) in (%sx = %rows, %sy = %c1, %sz = %c1) {
    %x = memref.load %xs[%row] : memref<16xi32>
    %y = memref.load %ys[%row] : memref<16xi32>
    %addi = arith.addi %x, %y : i32
    %subi = arith.subi %x, %y : i32
    %muli = arith.muli %x, %y : i32
    %andi = arith.andi %x, %y : i32
    %ori = arith.ori %x, %y : i32
    %xori = arith.xori %x, %y : i32
    %minsi = arith.minsi %x, %y : i32
    %minui = arith.minui %x, %y : i32
    %maxsi = arith.maxsi %x, %y : i32
    %maxui = arith.maxui %x, %y : i32
    %divsi = arith.divsi %x, %y : i32
    %divui = arith.divui %x, %y : i32
    %remsi = arith.remsi %x, %y : i32
    %remui = arith.remui %x, %y : i32
    %ceildivsi = arith.ceildivsi %x, %y : i32
    %ceildivui = arith.ceildivui %x, %y : i32
    %floordivsi = arith.floordivsi %x, %y : i32
    %c4 = arith.constant 4 : i32
    %top = arith.constant 31 : i32
    %count = arith.andi %y, %top : i32
    %quarter = arith.floordivsi %x, %c4 : i32
    %shli = arith.shli %x, %count : i32
    %shrsi = arith.shrsi %x, %count : i32
    %shrui = arith.shrui %x, %count : i32
    %ipowi = math.ipowi %x, %y : i32
    %absi = math.absi %x : i32
    %ctlz = math.ctlz %x : i32
    %cttz = math.cttz %x : i32
    %ctpop = math.ctpop %x : i32
    %sum, %carry = arith.addui_extended %x, %y : i32, i1
    %low_s, %high_s = arith.mulsi_extended %x, %y : i32
    %low_u, %high_u = arith.mului_extended %x, %y : i32
    %slt = arith.cmpi slt, %x, %y : i32
    %ule = arith.cmpi ule, %x, %y : i32
    %if_carry = arith.select %carry, %x, %y : i32
    %if_slt = arith.select %slt, %x, %y : i32
    %if_ule = arith.select %ule, %x, %y : i32
    %all = vector.from_elements %addi, %subi, %muli, %andi, %ori, %xori, %minsi, %minui, %maxsi,
        %maxui, %divsi, %divui, %remsi, %remui, %ceildivsi, %ceildivui, %floordivsi, %quarter,
        %shli, %shrsi, %shrui, %ipowi, %absi, %ctlz, %cttz, %ctpop, %sum, %low_s, %high_s, %high_u,
        %if_carry, %if_slt, %if_ule : vector<33xi32>
    vector.store %all, %out[%row, %c0] : memref<16x33xi32>, vector<33xi32>
    gpu.terminator
  }
  %any = memref.cast %out : memref<16x33xi32> to memref<*xi32>
  call @printMemrefI32(%any) : (memref<*xi32>) -> ()
  return
}

func.func @main() {
  call @on_i1() : () -> ()
  call @on_i8() : () -> ()
  call @on_i16() : () -> ()
  call @on_i32() : () -> ()
  return
}
