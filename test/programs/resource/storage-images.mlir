// Fetches from one of two integer textures, by thread, and adds that to one of two storage
// images. The sizes come from queries. Texture t holds -(10 t + x + 1), and each image 1000.
!texture = !spirv.image<i32, Dim2D, NoDepth, NonArrayed, SingleSampled, NeedSampler, R32i>
!image = !spirv.image<i32, Dim2D, NoDepth, NonArrayed, SingleSampled, NoSampler, R32i>
!textures = !spirv.ptr<!spirv.array<2 x !texture>, UniformConstant>
!images = !spirv.ptr<!spirv.array<2 x !image>, UniformConstant>

memref.global "private" constant @first : memref<1x4xi32> = dense<[[-1, -2, -3, -4]]>
memref.global "private" constant @second : memref<1x4xi32> = dense<[[-11, -12, -13, -14]]>
memref.global "private" constant @start : memref<1x4xi32> = dense<1000>

func.func private @tuffCreateImageToSample(memref<1x4xi32>) -> !texture
func.func private @tuffCreateImage(memref<1x4xi32>) -> !image
func.func private @tuffReadImage(!image, memref<1x4xi32>)
func.func private @tuffPointerToTextures(!texture, !texture) -> !textures
func.func private @tuffPointerToImages(!image, !image) -> !images

func.func @show(%image: !image) {
  %c0 = arith.constant 0 : index
  %texels = memref.alloca() : memref<1x4xi32>
  call @tuffReadImage(%image, %texels) : (!image, memref<1x4xi32>) -> ()
  %row = vector.load %texels[%c0, %c0] : memref<1x4xi32>, vector<4xi32>
  vector.print %row : vector<4xi32>
  return
}

func.func @main() {
  %first = memref.get_global @first : memref<1x4xi32>
  %second = memref.get_global @second : memref<1x4xi32>
  %start = memref.get_global @start : memref<1x4xi32>
  %t0 = call @tuffCreateImageToSample(%first) : (memref<1x4xi32>) -> !texture
  %t1 = call @tuffCreateImageToSample(%second) : (memref<1x4xi32>) -> !texture
  %i0 = call @tuffCreateImage(%start) : (memref<1x4xi32>) -> !image
  %i1 = call @tuffCreateImage(%start) : (memref<1x4xi32>) -> !image
  %textures = call @tuffPointerToTextures(%t0, %t1) : (!texture, !texture) -> !textures
  %images = call @tuffPointerToImages(%i0, %i1) : (!image, !image) -> !images
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c4, %sy = %c1, %sz = %c1) {
    %zero = arith.constant 0 : i32
    %one = arith.constant 1 : i32
    %x = arith.index_cast %tx : index to i32
    %odd = arith.andi %x, %one : i32
    %half = arith.shrui %x, %one : i32
    %texture_at = spirv.AccessChain %textures[%odd] : !textures, i32 -> !spirv.ptr<!texture, UniformConstant>
    %image_at = spirv.AccessChain %images[%half] : !images, i32 -> !spirv.ptr<!image, UniformConstant>
    %texture = spirv.Load "UniformConstant" %texture_at : !texture
    %image = spirv.Load "UniformConstant" %image_at : !image
    %at = vector.from_elements %x, %zero : vector<2xi32>
    %fetched = spirv.ImageFetch %texture, %at : !texture, vector<2xi32> -> vector<4xi32>
    %old = spirv.ImageRead %image, %at : !image, vector<2xi32> -> vector<4xi32>
    %texture_size = "spirv.ImageQuerySizeLod"(%texture, %zero) : (!texture, i32) -> vector<2xi32>
    %image_size = spirv.ImageQuerySize %image : !image -> vector<2xi32>
    %sizes = arith.muli %texture_size, %image_size : vector<2xi32>
    %sixteen = vector.reduction <mul>, %sizes : vector<2xi32> into i32
    %factor = vector.broadcast %sixteen : i32 to vector<4xi32>
    %scaled = arith.muli %fetched, %factor : vector<4xi32>
    %new = arith.addi %old, %scaled : vector<4xi32>
    spirv.ImageWrite %image, %at, %new : !image, vector<2xi32>, vector<4xi32>
    gpu.terminator
  }
  call @show(%i0) : (!image) -> ()
  call @show(%i1) : (!image) -> ()
  return
}
