# The library that runs whole programs. It needs the runtime and no compiler.

file(GLOB sources CONFIGURE_DEPENDS *.c)
tuff_add_objects(tuff-program-objects ${sources})
tuff_add_library(program OBJECTS tuff-program-objects tuff-machine-objects tuff-common-objects
                 LINK Threads::Threads m)
target_link_libraries(tuff-program PUBLIC tuff::runtime)
target_link_libraries(tuff-program-static PUBLIC tuff::runtime-static)
