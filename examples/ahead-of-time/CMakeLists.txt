cmake_minimum_required(VERSION 3.21)
project(ahead-of-time C)

if(NOT TARGET tuff::compiler)
  find_package(tuff REQUIRED)
endif()

add_executable(row-sums row_sums.c)
tuff_add_kernels(row-sums kernels.mlir DEVICE_TARGET vulkan1.0)
