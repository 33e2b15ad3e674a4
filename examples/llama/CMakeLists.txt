cmake_minimum_required(VERSION 3.21)
project(llama C)

if(NOT TARGET tuff::compiler)
  find_package(tuff REQUIRED)
endif()

add_executable(generate generate.c)
tuff_add_kernels(generate llama.mlir DEVICE_TARGET vulkan1.1)
target_link_libraries(generate PRIVATE tuff::program)
