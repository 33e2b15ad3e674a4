// Each op on i64, for each pair of numbers at the edges of a word. A target without shaderInt64
// computes them in two words. The numbers next to 2^24 + 1 and 2^40 + 2^16 lie near a tie in f32.
!digests = memref<16x16xi64>
memref.global "private" constant @edges : memref<16xi64> = dense<[
    0, 1, -1, 7, -1000, 16777217, 2147483647, -2147483648, 4294967295, 4294967296, 1099511693312,
    -6148914691236517206, 81985529216486895, 9223372036854775807, -9223372036854775808, 33]>
memref.global "private" @digests : !digests = dense<0>

func.func @keep(%value: i64, %digests: !digests, %i: index, %j: index) {
  %factor = arith.constant 1000003 : i64
  %old = memref.load %digests[%i, %j] : !digests
  %scaled = arith.muli %old, %factor : i64
  %new = arith.addi %scaled, %value : i64
  memref.store %new, %digests[%i, %j] : !digests
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c16 = arith.constant 16 : index
  %edges = memref.get_global @edges : memref<16xi64>
  %digests = memref.get_global @digests : !digests
  gpu.launch blocks(%i, %by, %bz) in (%gx = %c16, %gy = %c1, %gz = %c1)
             threads(%j, %ty, %tz) in (%sx = %c16, %sy = %c1, %sz = %c1) {
    %one = arith.constant 1 : i64
    %last_bit = arith.constant 63 : i64
    %x = memref.load %edges[%i] : memref<16xi64>
    %y = memref.load %edges[%j] : memref<16xi64>
    %count = arith.andi %y, %last_bit : i64
    %next = arith.addi %y, %one : i64
    %may_trap = arith.cmpi ule, %next, %one : i64
    %divisor = arith.select %may_trap, %last_bit, %y : i64
    %addi = arith.addi %x, %y : i64
    func.call @keep(%addi, %digests, %i, %j) : (i64, !digests, index, index) -> ()
    %subi = arith.subi %x, %y : i64
    func.call @keep(%subi, %digests, %i, %j) : (i64, !digests, index, index) -> ()
    %muli = arith.muli %x, %y : i64
    func.call @keep(%muli, %digests, %i, %j) : (i64, !digests, index, index) -> ()
    %divsi = arith.divsi %x, %divisor : i64
    func.call @keep(%divsi, %digests, %i, %j) : (i64, !digests, index, index) -> ()
    %divui = arith.divui %x, %divisor : i64
    func.call @keep(%divui, %digests, %i, %j) : (i64, !digests, index, index) -> ()
    %remsi = arith.remsi %x, %divisor : i64
    func.call @keep(%remsi, %digests, %i, %j) : (i64, !digests, index, index) -> ()
    %remui = arith.remui %x, %divisor : i64
    func.call @keep(%remui, %digests, %i, %j) : (i64, !digests, index, index) -> ()
    %ceildivsi = arith.ceildivsi %x, %divisor : i64
    func.call @keep(%ceildivsi, %digests, %i, %j) : (i64, !digests, index, index) -> ()
    %floordivsi = arith.floordivsi %x, %divisor : i64
    func.call @keep(%floordivsi, %digests, %i, %j) : (i64, !digests, index, index) -> ()
    %minsi = arith.minsi %x, %y : i64
    func.call @keep(%minsi, %digests, %i, %j) : (i64, !digests, index, index) -> ()
    %maxui = arith.maxui %x, %y : i64
    func.call @keep(%maxui, %digests, %i, %j) : (i64, !digests, index, index) -> ()
    %shli = arith.shli %x, %count : i64
    func.call @keep(%shli, %digests, %i, %j) : (i64, !digests, index, index) -> ()
    %shrsi = arith.shrsi %x, %count : i64
    func.call @keep(%shrsi, %digests, %i, %j) : (i64, !digests, index, index) -> ()
    %shrui = arith.shrui %x, %count : i64
    func.call @keep(%shrui, %digests, %i, %j) : (i64, !digests, index, index) -> ()
    %low, %high = arith.mulsi_extended %x, %y : i64
    func.call @keep(%high, %digests, %i, %j) : (i64, !digests, index, index) -> ()
    %is_slt = arith.cmpi slt, %x, %y : i64
    %slt = arith.extsi %is_slt : i1 to i64
    func.call @keep(%slt, %digests, %i, %j) : (i64, !digests, index, index) -> ()
    %is_uge = arith.cmpi uge, %x, %y : i64
    %uge = arith.extsi %is_uge : i1 to i64
    func.call @keep(%uge, %digests, %i, %j) : (i64, !digests, index, index) -> ()
    %ctlz = math.ctlz %subi : i64
    func.call @keep(%ctlz, %digests, %i, %j) : (i64, !digests, index, index) -> ()
    %absi = math.absi %subi : i64
    func.call @keep(%absi, %digests, %i, %j) : (i64, !digests, index, index) -> ()
    %float_sitofp = arith.sitofp %addi : i64 to f32
    %bits_sitofp = arith.bitcast %float_sitofp : f32 to i32
    %sitofp = arith.extui %bits_sitofp : i32 to i64
    func.call @keep(%sitofp, %digests, %i, %j) : (i64, !digests, index, index) -> ()
    %float_uitofp = arith.uitofp %addi : i64 to f32
    %bits_uitofp = arith.bitcast %float_uitofp : f32 to i32
    %uitofp = arith.extui %bits_uitofp : i32 to i64
    func.call @keep(%uitofp, %digests, %i, %j) : (i64, !digests, index, index) -> ()
    %half = arith.constant 0.5 : f32
    %halved = arith.mulf %float_sitofp, %half : f32
    %fptosi = arith.fptosi %halved : f32 to i64
    func.call @keep(%fptosi, %digests, %i, %j) : (i64, !digests, index, index) -> ()
    gpu.terminator
  }
  scf.for %i = %c0 to %c16 step %c1 {
    %row = vector.load %digests[%i, %c0] : !digests, vector<16xi64>
    %sum = vector.reduction <add>, %row : vector<16xi64> into i64
    vector.print %sum : i64
  }
  return
}
