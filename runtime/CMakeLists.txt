# The runtime library. It needs the Vulkan loader and no compiler.

file(GLOB sources CONFIGURE_DEPENDS *.c)
tuff_add_objects(tuff-runtime-objects ${sources})
target_link_libraries(tuff-runtime-objects PRIVATE Vulkan::Vulkan)
tuff_add_library(runtime OBJECTS tuff-runtime-objects tuff-common-objects
                 LINK Vulkan::Vulkan Threads::Threads m)

# The drop-in for upstream MLIR's runners. It exports only upstream's names: MLIR 19's programs
# define a vulkanLaunch of their own. Its device is never closed, so it must never be unloaded.
add_library(tuff-mlir-runtime SHARED mlir/session.c mlir/calls.c)
set_target_properties(tuff-mlir-runtime PROPERTIES OUTPUT_NAME tuff_mlir_runtime EXPORT_NAME mlir-runtime)
target_link_libraries(tuff-mlir-runtime PRIVATE tuff-options tuff::runtime-static Vulkan::Vulkan)
target_link_options(tuff-mlir-runtime PRIVATE LINKER:--exclude-libs,ALL LINKER:-z,nodelete)
set_property(GLOBAL APPEND PROPERTY TUFF_LIBRARIES tuff-mlir-runtime)
