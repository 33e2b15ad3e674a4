// Each named op that is a row of linalg.def.
!in1 = tensor<?xi8>
!in2 = tensor<?x?xi8>
!in3 = tensor<?x?x?xi8>
!in4 = tensor<?x?x?x?xi8>
!in5 = tensor<?x?x?x?x?xi8>
!out0 = tensor<i32>
!out1 = tensor<?xi32>
!out2 = tensor<?x?xi32>
!out3 = tensor<?x?x?xi32>
!out4 = tensor<?x?x?x?xi32>
!out5 = tensor<?x?x?x?x?xi32>
!out6 = tensor<?x?x?x?x?x?xi32>

func.func @windows_and_products(
    %in1: !in1, %in2: !in2, %in3: !in3, %in4: !in4, %in5: !in5,
    %out0: !out0, %out1: !out1, %out2: !out2, %out3: !out3, %out4: !out4, %out5: !out5, %out6: !out6, %z: i32) -> (
    !out3, !out2, !out5, !out2, !out2, !out1, !out3, !out3, !out2, !out4, !out4, !out5, !out5, !out5, !out4,
    !out4, !out4, !out4, !out5, !out5, !out3, !out5, !out5, !out5, !out3, !out3, !out4, !out4, !out4, !out4,
    !out5, !out5, !out5, !out5, !out6, !out0, !out2, !out1, !out4, !out4, !out4, !out3, !out3, !out5, !out5,
    !out5, !out4, !out4, !out4, !out4, !out4, !out3, !out3, !out3, !out3, !out3, !out3, !out2, !out1) {
  %0 = linalg.batch_matmul ins(%in3, %in3 : !in3, !in3) outs(%out3 : !out3) -> !out3
  %1 = linalg.batch_matvec ins(%in3, %in2 : !in3, !in2) outs(%out2 : !out2) -> !out2
  %2 = linalg.batch_mmt4d ins(%in5, %in5 : !in5, !in5) outs(%out5 : !out5) -> !out5
  %3 = linalg.batch_reduce_matmul ins(%in3, %in3 : !in3, !in3) outs(%out2 : !out2) -> !out2
  %4 = linalg.batch_vecmat ins(%in2, %in3 : !in2, !in3) outs(%out2 : !out2) -> !out2
  %5 = linalg.conv_1d ins(%in1, %in1 : !in1, !in1) outs(%out1 : !out1) -> !out1
  %6 = linalg.conv_1d_ncw_fcw {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[5]> : tensor<1xi64>} ins(%in3, %in3 : !in3, !in3) outs(%out3 : !out3) -> !out3
  %7 = linalg.conv_1d_nwc_wcf {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[5]> : tensor<1xi64>} ins(%in3, %in3 : !in3, !in3) outs(%out3 : !out3) -> !out3
  %8 = linalg.conv_2d ins(%in2, %in2 : !in2, !in2) outs(%out2 : !out2) -> !out2
  %9 = linalg.conv_2d_nchw_fchw {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%in4, %in4 : !in4, !in4) outs(%out4 : !out4) -> !out4
  %10 = linalg.conv_2d_nchw_fchw_q {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%in4, %in4, %z, %z : !in4, !in4, i32, i32) outs(%out4 : !out4) -> !out4
  %11 = linalg.conv_2d_ngchw_fgchw {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%in5, %in5 : !in5, !in5) outs(%out5 : !out5) -> !out5
  %12 = linalg.conv_2d_ngchw_gfchw {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%in5, %in5 : !in5, !in5) outs(%out5 : !out5) -> !out5
  %13 = linalg.conv_2d_ngchw_gfchw_q {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%in5, %in5, %z, %z : !in5, !in5, i32, i32) outs(%out5 : !out5) -> !out5
  %14 = linalg.conv_2d_nhwc_fhwc {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%in4, %in4 : !in4, !in4) outs(%out4 : !out4) -> !out4
  %15 = linalg.conv_2d_nhwc_fhwc_q {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%in4, %in4, %z, %z : !in4, !in4, i32, i32) outs(%out4 : !out4) -> !out4
  %16 = linalg.conv_2d_nhwc_hwcf {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%in4, %in4 : !in4, !in4) outs(%out4 : !out4) -> !out4
  %17 = linalg.conv_2d_nhwc_hwcf_q {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%in4, %in4, %z, %z : !in4, !in4, i32, i32) outs(%out4 : !out4) -> !out4
  %18 = linalg.conv_2d_nhwgc_gfhwc {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%in5, %in5 : !in5, !in5) outs(%out5 : !out5) -> !out5
  %19 = linalg.conv_2d_nhwgc_gfhwc_q {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%in5, %in5, %z, %z : !in5, !in5, i32, i32) outs(%out5 : !out5) -> !out5
  %20 = linalg.conv_3d ins(%in3, %in3 : !in3, !in3) outs(%out3 : !out3) -> !out3
  %21 = linalg.conv_3d_ncdhw_fcdhw {strides = dense<[2, 3, 4]> : tensor<3xi64>, dilations = dense<[5, 6, 7]> : tensor<3xi64>} ins(%in5, %in5 : !in5, !in5) outs(%out5 : !out5) -> !out5
  %22 = linalg.conv_3d_ndhwc_dhwcf {strides = dense<[2, 3, 4]> : tensor<3xi64>, dilations = dense<[5, 6, 7]> : tensor<3xi64>} ins(%in5, %in5 : !in5, !in5) outs(%out5 : !out5) -> !out5
  %23 = linalg.conv_3d_ndhwc_dhwcf_q {strides = dense<[2, 3, 4]> : tensor<3xi64>, dilations = dense<[5, 6, 7]> : tensor<3xi64>} ins(%in5, %in5, %z, %z : !in5, !in5, i32, i32) outs(%out5 : !out5) -> !out5
  %24 = linalg.depthwise_conv_1d_ncw_cw {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[5]> : tensor<1xi64>} ins(%in3, %in2 : !in3, !in2) outs(%out3 : !out3) -> !out3
  %25 = linalg.depthwise_conv_1d_nwc_wc {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[5]> : tensor<1xi64>} ins(%in3, %in2 : !in3, !in2) outs(%out3 : !out3) -> !out3
  %26 = linalg.depthwise_conv_1d_nwc_wcm {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[5]> : tensor<1xi64>} ins(%in3, %in3 : !in3, !in3) outs(%out4 : !out4) -> !out4
  %27 = linalg.depthwise_conv_2d_nchw_chw {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%in4, %in3 : !in4, !in3) outs(%out4 : !out4) -> !out4
  %28 = linalg.depthwise_conv_2d_nhwc_hwc {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%in4, %in3 : !in4, !in3) outs(%out4 : !out4) -> !out4
  %29 = linalg.depthwise_conv_2d_nhwc_hwc_q {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%in4, %in3, %z, %z : !in4, !in3, i32, i32) outs(%out4 : !out4) -> !out4
  %30 = linalg.depthwise_conv_2d_nhwc_hwcm {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%in4, %in4 : !in4, !in4) outs(%out5 : !out5) -> !out5
  %31 = linalg.depthwise_conv_2d_nhwc_hwcm_q {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%in4, %in4, %z, %z : !in4, !in4, i32, i32) outs(%out5 : !out5) -> !out5
  %32 = linalg.depthwise_conv_3d_ncdhw_cdhw {strides = dense<[2, 3, 4]> : tensor<3xi64>, dilations = dense<[5, 6, 7]> : tensor<3xi64>} ins(%in5, %in4 : !in5, !in4) outs(%out5 : !out5) -> !out5
  %33 = linalg.depthwise_conv_3d_ndhwc_dhwc {strides = dense<[2, 3, 4]> : tensor<3xi64>, dilations = dense<[5, 6, 7]> : tensor<3xi64>} ins(%in5, %in4 : !in5, !in4) outs(%out5 : !out5) -> !out5
  %34 = linalg.depthwise_conv_3d_ndhwc_dhwcm {strides = dense<[2, 3, 4]> : tensor<3xi64>, dilations = dense<[5, 6, 7]> : tensor<3xi64>} ins(%in5, %in5 : !in5, !in5) outs(%out6 : !out6) -> !out6
  %35 = linalg.dot ins(%in1, %in1 : !in1, !in1) outs(%out0 : !out0) -> !out0
  %36 = linalg.matmul ins(%in2, %in2 : !in2, !in2) outs(%out2 : !out2) -> !out2
  %37 = linalg.matvec ins(%in2, %in1 : !in2, !in1) outs(%out1 : !out1) -> !out1
  %38 = linalg.mmt4d ins(%in4, %in4 : !in4, !in4) outs(%out4 : !out4) -> !out4
  %39 = linalg.pooling_nchw_max {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%in4, %in2 : !in4, !in2) outs(%out4 : !out4) -> !out4
  %40 = linalg.pooling_nchw_sum {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%in4, %in2 : !in4, !in2) outs(%out4 : !out4) -> !out4
  %41 = linalg.pooling_ncw_max {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[5]> : tensor<1xi64>} ins(%in3, %in1 : !in3, !in1) outs(%out3 : !out3) -> !out3
  %42 = linalg.pooling_ncw_sum {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[5]> : tensor<1xi64>} ins(%in3, %in1 : !in3, !in1) outs(%out3 : !out3) -> !out3
  %43 = linalg.pooling_ndhwc_max {strides = dense<[2, 3, 4]> : tensor<3xi64>, dilations = dense<[5, 6, 7]> : tensor<3xi64>} ins(%in5, %in3 : !in5, !in3) outs(%out5 : !out5) -> !out5
  %44 = linalg.pooling_ndhwc_min {strides = dense<[2, 3, 4]> : tensor<3xi64>, dilations = dense<[5, 6, 7]> : tensor<3xi64>} ins(%in5, %in3 : !in5, !in3) outs(%out5 : !out5) -> !out5
  %45 = linalg.pooling_ndhwc_sum {strides = dense<[2, 3, 4]> : tensor<3xi64>, dilations = dense<[5, 6, 7]> : tensor<3xi64>} ins(%in5, %in3 : !in5, !in3) outs(%out5 : !out5) -> !out5
  %46 = linalg.pooling_nhwc_max {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%in4, %in2 : !in4, !in2) outs(%out4 : !out4) -> !out4
  %47 = linalg.pooling_nhwc_max_unsigned {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%in4, %in2 : !in4, !in2) outs(%out4 : !out4) -> !out4
  %48 = linalg.pooling_nhwc_min {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%in4, %in2 : !in4, !in2) outs(%out4 : !out4) -> !out4
  %49 = linalg.pooling_nhwc_min_unsigned {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%in4, %in2 : !in4, !in2) outs(%out4 : !out4) -> !out4
  %50 = linalg.pooling_nhwc_sum {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[5, 6]> : tensor<2xi64>} ins(%in4, %in2 : !in4, !in2) outs(%out4 : !out4) -> !out4
  %51 = linalg.pooling_nwc_max {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[5]> : tensor<1xi64>} ins(%in3, %in1 : !in3, !in1) outs(%out3 : !out3) -> !out3
  %52 = linalg.pooling_nwc_max_unsigned {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[5]> : tensor<1xi64>} ins(%in3, %in1 : !in3, !in1) outs(%out3 : !out3) -> !out3
  %53 = linalg.pooling_nwc_min {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[5]> : tensor<1xi64>} ins(%in3, %in1 : !in3, !in1) outs(%out3 : !out3) -> !out3
  %54 = linalg.pooling_nwc_min_unsigned {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[5]> : tensor<1xi64>} ins(%in3, %in1 : !in3, !in1) outs(%out3 : !out3) -> !out3
  %55 = linalg.pooling_nwc_sum {strides = dense<[2]> : tensor<1xi64>, dilations = dense<[5]> : tensor<1xi64>} ins(%in3, %in1 : !in3, !in1) outs(%out3 : !out3) -> !out3
  %56 = linalg.quantized_batch_matmul ins(%in3, %in3, %z, %z : !in3, !in3, i32, i32) outs(%out3 : !out3) -> !out3
  %57 = linalg.quantized_matmul ins(%in2, %in2, %z, %z : !in2, !in2, i32, i32) outs(%out2 : !out2) -> !out2
  %58 = linalg.vecmat ins(%in1, %in2 : !in1, !in2) outs(%out1 : !out1) -> !out1
  return %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, %19, %20, %21, %22, %23,
    %24, %25, %26, %27, %28, %29, %30, %31, %32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45,
    %46, %47, %48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58 :
    !out3, !out2, !out5, !out2, !out2, !out1, !out3, !out3, !out2, !out4, !out4, !out5, !out5, !out5, !out4,
    !out4, !out4, !out4, !out5, !out5, !out3, !out5, !out5, !out5, !out3, !out3, !out4, !out4, !out4, !out4,
    !out5, !out5, !out5, !out5, !out6, !out0, !out2, !out1, !out4, !out4, !out4, !out3, !out3, !out5, !out5,
    !out5, !out4, !out4, !out4, !out4, !out4, !out3, !out3, !out3, !out3, !out3, !out3, !out2, !out1
}

!x = tensor<4xf32>
!n = tensor<4xi32>
!c = tensor<4xi1>

func.func @elementwise(%x: !x, %y: !x, %n: !n, %c: !c) -> (
    !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !n, !n, !n, !n, !n, !n, !n,
    !c, !c, !x, !n, !n) {
  %exp = linalg.exp ins(%x : !x) outs(%x : !x) -> !x
  %log = linalg.log ins(%x : !x) outs(%x : !x) -> !x
  %abs = linalg.abs ins(%x : !x) outs(%x : !x) -> !x
  %ceil = linalg.ceil ins(%x : !x) outs(%x : !x) -> !x
  %floor = linalg.floor ins(%x : !x) outs(%x : !x) -> !x
  %negf = linalg.negf ins(%x : !x) outs(%x : !x) -> !x
  %reciprocal = linalg.reciprocal ins(%x : !x) outs(%x : !x) -> !x
  %round = linalg.round ins(%x : !x) outs(%x : !x) -> !x
  %sqrt = linalg.sqrt ins(%x : !x) outs(%x : !x) -> !x
  %rsqrt = linalg.rsqrt ins(%x : !x) outs(%x : !x) -> !x
  %square = linalg.square ins(%x : !x) outs(%x : !x) -> !x
  %tanh = linalg.tanh ins(%x : !x) outs(%x : !x) -> !x
  %erf = linalg.erf ins(%x : !x) outs(%x : !x) -> !x
  %add = linalg.add ins(%x, %y : !x, !x) outs(%x : !x) -> !x
  %sub = linalg.sub ins(%x, %y : !x, !x) outs(%x : !x) -> !x
  %mul = linalg.mul ins(%x, %y : !x, !x) outs(%x : !x) -> !x
  %div = linalg.div ins(%x, %y : !x, !x) outs(%x : !x) -> !x
  %max = linalg.max ins(%x, %y : !x, !x) outs(%x : !x) -> !x
  %min = linalg.min ins(%x, %y : !x, !x) outs(%x : !x) -> !x
  %powf = linalg.powf ins(%x, %y : !x, !x) outs(%x : !x) -> !x
  %add_n = linalg.add ins(%n, %n : !n, !n) outs(%n : !n) -> !n
  %sub_n = linalg.sub ins(%n, %n : !n, !n) outs(%n : !n) -> !n
  %mul_n = linalg.mul ins(%n, %n : !n, !n) outs(%n : !n) -> !n
  %div_n = linalg.div ins(%n, %n : !n, !n) outs(%n : !n) -> !n
  %div_unsigned_n = linalg.div_unsigned ins(%n, %n : !n, !n) outs(%n : !n) -> !n
  %max_n = linalg.max ins(%n, %n : !n, !n) outs(%n : !n) -> !n
  %min_n = linalg.min ins(%n, %n : !n, !n) outs(%n : !n) -> !n
  %add_c = linalg.add ins(%c, %c : !c, !c) outs(%c : !c) -> !c
  %mul_c = linalg.mul ins(%c, %c : !c, !c) outs(%c : !c) -> !c
  %select = linalg.select ins(%c, %x, %y : !c, !x, !x) outs(%x : !x) -> !x
  %maxu = linalg.elementwise kind=#linalg.elementwise_kind<max_unsigned> ins(%n, %n : !n, !n) outs(%n : !n) -> !n
  %narrow = linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%x : !x) outs(%n : !n) -> !n
  return %exp, %log, %abs, %ceil, %floor, %negf, %reciprocal, %round, %sqrt, %rsqrt, %square, %tanh, %erf, %add, %sub,
    %mul, %div, %max, %min, %powf, %add_n, %sub_n, %mul_n, %div_n, %div_unsigned_n, %max_n, %min_n, %add_c,
    %mul_c, %select, %maxu, %narrow :
    !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !x, !n, !n, !n, !n, !n, !n, !n,
    !c, !c, !x, !n, !n
}
