cmake_minimum_required(VERSION 3.21)
project(network C)

if(NOT TARGET tuff::compiler)
  find_package(tuff REQUIRED)
endif()

add_executable(classify classify.c strokes.tuff)
target_link_libraries(classify PRIVATE tuff::program)

# A desktop GPU gets the first target, and any other device the second.
add_custom_command(OUTPUT strokes.tuff DEPENDS strokes.mlir tuff::tuff-opt VERBATIM
  COMMAND tuff::tuff-opt ${CMAKE_CURRENT_SOURCE_DIR}/strokes.mlir --emit=program
          --target=default --target=vulkan1.0 -o strokes.tuff)
