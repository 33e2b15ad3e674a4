# The runtime library. It needs the Vulkan loader and no compiler.

file(GLOB sources CONFIGURE_DEPENDS *.c)
tuff_add_objects(tuff-runtime-objects ${sources})
target_link_libraries(tuff-runtime-objects PRIVATE Vulkan::Vulkan)
tuff_add_library(runtime OBJECTS tuff-runtime-objects tuff-common-objects
                 LINK Vulkan::Vulkan Threads::Threads m)
