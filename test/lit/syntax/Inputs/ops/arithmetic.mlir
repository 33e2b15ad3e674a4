// Every op of the arith, math, index and ub dialects.

func.func @constants() {
  %0 = arith.constant 7 : index
  %1 = arith.constant -1 : i8
  %2 = arith.constant true
  %3 = arith.constant 0x7FC00000 : f32
  %4 = arith.constant 0.1 : bf16
  %5 = arith.constant {my.note} dense<[[1, 2], [3, 4]]> : vector<2x2xi16>
  %6 = arith.constant dense<1.5> : vector<f64>
  %7 = ub.poison : vector<4xf32>
  %8 = ub.poison <#ub.poison> : i32
  return
}

func.func @integers(%a: i32, %v: vector<2x3xindex>) {
  %addi = arith.addi %a, %a : i32
  %subi = arith.subi %a, %a : i32
  %muli = arith.muli %a, %a : i32
  %divsi = arith.divsi %a, %a : i32
  %divui = arith.divui %a, %a : i32
  %ceildivsi = arith.ceildivsi %a, %a : i32
  %ceildivui = arith.ceildivui %a, %a : i32
  %floordivsi = arith.floordivsi %a, %a : i32
  %remsi = arith.remsi %a, %a : i32
  %remui = arith.remui %a, %a : i32
  %andi = arith.andi %a, %a : i32
  %ori = arith.ori %a, %a : i32
  %xori = arith.xori %a, %a : i32
  %shli = arith.shli %a, %a : i32
  %shrsi = arith.shrsi %a, %a : i32
  %shrui = arith.shrui %a, %a : i32
  %minsi = arith.minsi %a, %a : i32
  %minui = arith.minui %a, %a : i32
  %maxsi = arith.maxsi %a, %a : i32
  %maxui = arith.maxui %a, %a : i32
  %0 = arith.addi %v, %v overflow<nsw, nuw> {my.note} : vector<2x3xindex>
  %1 = arith.shli %a, %a overflow<nuw> : i32
  %2 = arith.divsi %a, %a exact : i32
  %3 = arith.shrui %a, %a exact : i32
  return
}

func.func @extended(%a: i32, %v: vector<4xi8>) {
  %sum, %carry = arith.addui_extended %v, %v : vector<4xi8>, vector<4xi1>
  %0:2 = arith.mulsi_extended %a, %a : i32
  %low, %high = arith.mului_extended %0#1, %0#0 : i32
  return
}

func.func @floats(%a: f32, %v: vector<4xf16>) {
  %addf = arith.addf %a, %a : f32
  %subf = arith.subf %a, %a : f32
  %mulf = arith.mulf %a, %a : f32
  %divf = arith.divf %a, %a : f32
  %remf = arith.remf %a, %a : f32
  %minimumf = arith.minimumf %a, %a : f32
  %maximumf = arith.maximumf %a, %a : f32
  %minnumf = arith.minnumf %a, %a : f32
  %maxnumf = arith.maxnumf %a, %a : f32
  %0 = arith.negf %v fastmath<fast> : vector<4xf16>
  %1 = arith.mulf %v, %v fastmath<nnan,contract> : vector<4xf16>
  return
}

func.func @comparisons(%i: i64, %v: vector<4xf16>, %c: i1) {
  %0 = arith.cmpi ult, %i, %i : i64
  %1 = arith.cmpi "sge", %i, %i : i64
  %2 = arith.cmpf une, %v, %v fastmath<ninf> : vector<4xf16>
  %3 = arith.cmpf false, %v, %v : vector<4xf16>
  %4 = arith.select %c, %v, %v : vector<4xf16>
  %5 = arith.select %2, %v, %v : vector<4xi1>, vector<4xf16>
  return
}

func.func @casts(%i: i32, %f: f32, %v: vector<4xi16>) {
  %0 = arith.extsi %i : i32 to i64
  %1 = arith.extui %v : vector<4xi16> to vector<4xi32>
  %2 = arith.trunci %i overflow<nsw> : i32 to i1
  %3 = arith.extf %f fastmath<contract> : f32 to f64
  %4 = arith.truncf %f : f32 to bf16
  %5 = arith.truncf %f toward_zero fastmath<nsz> : f32 to f16
  %6 = arith.sitofp %i : i32 to f16
  %7 = arith.uitofp %i : i32 to f64
  %8 = arith.fptosi %f : f32 to i8
  %9 = arith.fptoui %f : f32 to i64
  %10 = arith.index_cast %i : i32 to index
  %11 = arith.index_castui %10 : index to i8
  %12 = arith.bitcast %v : vector<4xi16> to vector<4xf16>
  return
}

func.func @integer_math(%a: i32) {
  %absi = math.absi %a : i32
  %ctlz = math.ctlz %a : i32
  %ctpop = math.ctpop %a : i32
  %cttz = math.cttz %a : i32
  %0 = math.ipowi %a, %a : i32
  return
}

func.func @unary_math(%a: f32) {
  %absf = math.absf %a : f32
  %ceil = math.ceil %a : f32
  %floor = math.floor %a : f32
  %roundeven = math.roundeven %a : f32
  %trunc = math.trunc %a : f32
  %round = math.round %a : f32
  %sqrt = math.sqrt %a : f32
  %rsqrt = math.rsqrt %a : f32
  %cbrt = math.cbrt %a : f32
  %exp = math.exp %a : f32
  %exp2 = math.exp2 %a : f32
  %expm1 = math.expm1 %a : f32
  %log = math.log %a : f32
  %log2 = math.log2 %a : f32
  %log10 = math.log10 %a : f32
  %log1p = math.log1p %a : f32
  %sin = math.sin %a : f32
  %cos = math.cos %a : f32
  %tan = math.tan %a : f32
  %asin = math.asin %a : f32
  %acos = math.acos %a : f32
  %atan = math.atan %a : f32
  %sinh = math.sinh %a : f32
  %cosh = math.cosh %a : f32
  %tanh = math.tanh %a : f32
  %asinh = math.asinh %a : f32
  %acosh = math.acosh %a : f32
  %atanh = math.atanh %a : f32
  %erf = math.erf %a : f32
  %erfc = math.erfc %a : f32
  %isfinite = math.isfinite %a : f32
  %isinf = math.isinf %a : f32
  %isnan = math.isnan %a : f32
  %isnormal = math.isnormal %a : f32
  return
}

func.func @other_math(%v: vector<2xf64>, %n: vector<2xi32>) {
  %copysign = math.copysign %v, %v : vector<2xf64>
  %powf = math.powf %v, %v : vector<2xf64>
  %atan2 = math.atan2 %v, %v : vector<2xf64>
  %0 = math.fma %v, %v, %v fastmath<afn> : vector<2xf64>
  %1 = math.clampf %v to [%v, %v] : vector<2xf64>
  %2 = math.fpowi %v, %n : vector<2xf64>, vector<2xi32>
  %sin, %cos = math.sincos %v : vector<2xf64>
  return
}

func.func @indices(%a: index, %i: i32) {
  %add = index.add %a, %a
  %sub = index.sub %a, %a
  %mul = index.mul %a, %a
  %divs = index.divs %a, %a
  %divu = index.divu %a, %a
  %ceildivs = index.ceildivs %a, %a
  %ceildivu = index.ceildivu %a, %a
  %floordivs = index.floordivs %a, %a
  %rems = index.rems %a, %a
  %remu = index.remu %a, %a
  %maxs = index.maxs %a, %a
  %maxu = index.maxu %a, %a
  %mins = index.mins %a, %a
  %minu = index.minu %a, %a
  %shl = index.shl %a, %a
  %shrs = index.shrs %a, %a
  %shru = index.shru %a, %a
  %and = index.and %a, %a
  %or = index.or %a, %a
  %xor = index.xor %a, %a
  %0 = index.constant -3
  %1 = index.bool.constant true
  %2 = index.sizeof
  %3 = index.casts %a : index to i32
  %4 = index.castu %i : i32 to index
  %5 = index.cmp ule(%a, %a)
  return
}

func.func @unreachable() {
  ub.unreachable
}
