// Images through the helper functions, with the same results from a device and the interpreter.
// RUN: tuff-run %s | FileCheck %s
// RUN: tuff-run --check %s | FileCheck %s

!texture = !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, Unknown>
!sampled = !spirv.sampled_image<!texture>
!canvas = !spirv.image<f32, Dim2D, NoDepth, NonArrayed, SingleSampled, NoSampler, Rgba8>
!counts = !spirv.image<i32, Dim2D, NoDepth, NonArrayed, SingleSampled, NoSampler, R32i>

module attributes {gpu.container_module} {
  gpu.module @kernels {
    gpu.func @sample(%image: !sampled, %level: f32, %out: memref<6xf32>) kernel {
      %thread = gpu.thread_id x
      %id = arith.index_cast %thread : index to i32
      %steps = arith.sitofp %id : i32 to f32
      %half = arith.constant 0.5 : f32
      %start = arith.constant -0.625 : f32
      %row = arith.constant 0.25 : f32
      %u = math.fma %steps, %half, %start : f32
      %place = vector.from_elements %u, %row : vector<2xf32>
      %colour = spirv.ImageSampleExplicitLod %image, %place ["Lod"], %level : !sampled, vector<2xf32>, f32 -> vector<4xf32>
      %red = vector.extract %colour[0] : f32 from vector<4xf32>
      memref.store %red, %out[%thread] : memref<6xf32>
      gpu.return
    }

    gpu.func @fetch(%image: !texture) kernel {
      %level = arith.constant 1 : i32
      %place = arith.constant dense<[1, 0]> : vector<2xi32>
      %size = "spirv.ImageQuerySizeLod"(%image, %level) : (!texture, i32) -> vector<2xi32>
      %texel = spirv.ImageFetch %image, %place ["Lod"], %level : !texture, vector<2xi32>, i32 -> vector<4xf32>
      vector.print %size : vector<2xi32>
      vector.print %texel : vector<4xf32>
      gpu.return
    }

    gpu.func @paint(%counts: !counts, %canvas: !canvas) kernel {
      %thread = gpu.thread_id x
      %x = arith.index_cast %thread : index to i32
      %y = arith.constant 0 : i32
      %place = vector.from_elements %x, %y : vector<2xi32>
      %count = spirv.ImageRead %counts, %place : !counts, vector<2xi32> -> vector<4xi32>
      %scale = arith.constant dense<0.2> : vector<4xf32>
      %number = arith.sitofp %count : vector<4xi32> to vector<4xf32>
      %colour = arith.mulf %number, %scale : vector<4xf32>
      spirv.ImageWrite %canvas, %place, %colour : !canvas, vector<2xi32>, vector<4xf32>
      gpu.return
    }
  }

  memref.global "private" constant @fine : memref<2x4xf32> = dense<[[1.0, 2.0, 3.0, 4.0], [5.0, 6.0, 7.0, 8.0]]>
  memref.global "private" constant @coarse : memref<1x2xf32> = dense<[[11.0, 22.0]]>
  memref.global "private" constant @numbers : memref<1x2xi32> = dense<[[-3, 2]]>

  func.func private @tuffCreateImage(memref<2x4xf32>, memref<1x2xf32>) -> !texture
  func.func private @tuffCreateImage_counts(memref<1x2xi32>) -> !counts
  func.func private @tuffCreateImage_canvas(memref<1x2x4xi8>) -> !canvas
  func.func private @tuffWriteImage(!counts, memref<1x2xi32>)
  func.func private @tuffReadImage(!canvas, memref<1x2x4xi8>)
  func.func private @tuffDestroyImage(!canvas)
  func.func private @tuffCreateSampler(i1, i32, i1) -> !tuff.sampler
  func.func private @tuffSampledImage(!texture, !tuff.sampler) -> !sampled

  func.func @show_samples(%image: !texture, %edge: i32, %level: f32) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c6 = arith.constant 6 : index
    %true = arith.constant true
    %false = arith.constant false
    %sampler = func.call @tuffCreateSampler(%false, %edge, %true) : (i1, i32, i1) -> !tuff.sampler
    %both = func.call @tuffSampledImage(%image, %sampler) : (!texture, !tuff.sampler) -> !sampled
    %out = memref.alloca() : memref<6xf32>
    gpu.launch_func @kernels::@sample blocks in (%c1, %c1, %c1) threads in (%c6, %c1, %c1)
        args(%both : !sampled, %level : f32, %out : memref<6xf32>)
    %samples = vector.load %out[%c0] : memref<6xf32>, vector<6xf32>
    vector.print %samples : vector<6xf32>
    return
  }

  func.func @main() {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %fine = memref.get_global @fine : memref<2x4xf32>
    %coarse = memref.get_global @coarse : memref<1x2xf32>
    %image = func.call @tuffCreateImage(%fine, %coarse) : (memref<2x4xf32>, memref<1x2xf32>) -> !texture

    // Clamp, repeat, mirror and zero, at texels -3, -1, 1, 3, 5 and 7.
    // CHECK:      ( 1, 1, 2, 4, 4, 4 )
    // CHECK-NEXT: ( 2, 4, 2, 4, 2, 4 )
    // CHECK-NEXT: ( 3, 1, 2, 4, 3, 1 )
    // CHECK-NEXT: ( 0, 0, 2, 4, 0, 0 )
    %clamp = arith.constant 0 : i32
    %next = arith.constant 1 : i32
    %edges = arith.constant 4 : i32
    %finest = arith.constant 0.0 : f32
    scf.for %edge = %clamp to %edges step %next : i32 {
      func.call @show_samples(%image, %edge, %finest) : (!texture, i32, f32) -> ()
    }
    // CHECK-NEXT: ( 6, 6, 6.5, 13, 13, 13 )
    %between = arith.constant 0.5 : f32
    func.call @show_samples(%image, %clamp, %between) : (!texture, i32, f32) -> ()

    // CHECK-NEXT: ( 2, 1 )
    // CHECK-NEXT: ( 22, 0, 0, 1 )
    gpu.launch_func @kernels::@fetch blocks in (%c1, %c1, %c1) threads in (%c1, %c1, %c1) args(%image : !texture)

    // CHECK-NEXT: ( ( 0, 0, 0, 51 ), ( 102, 0, 0, 51 ) )
    %zeros = memref.alloca() : memref<1x2xi32>
    %numbers = memref.get_global @numbers : memref<1x2xi32>
    %pixels = memref.alloca() : memref<1x2x4xi8>
    %counts = func.call @tuffCreateImage_counts(%zeros) : (memref<1x2xi32>) -> !counts
    %canvas = func.call @tuffCreateImage_canvas(%pixels) : (memref<1x2x4xi8>) -> !canvas
    func.call @tuffWriteImage(%counts, %numbers) : (!counts, memref<1x2xi32>) -> ()
    gpu.launch_func @kernels::@paint blocks in (%c1, %c1, %c1) threads in (%c2, %c1, %c1)
        args(%counts : !counts, %canvas : !canvas)
    func.call @tuffReadImage(%canvas, %pixels) : (!canvas, memref<1x2x4xi8>) -> ()
    func.call @tuffDestroyImage(%canvas) : (!canvas) -> ()
    %painted = vector.load %pixels[%c0, %c0, %c0] : memref<1x2x4xi8>, vector<2x4xi8>
    vector.print %painted : vector<2x4xi8>
    return
  }
}
