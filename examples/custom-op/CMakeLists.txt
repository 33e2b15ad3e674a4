cmake_minimum_required(VERSION 3.21)
project(custom-op C)

if(NOT TARGET tuff::compiler)
  find_package(tuff REQUIRED)
endif()

add_executable(toy-opt toy_opt.c)
target_link_libraries(toy-opt PRIVATE tuff::driver)
