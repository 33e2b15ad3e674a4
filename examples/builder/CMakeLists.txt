cmake_minimum_required(VERSION 3.21)
project(builder C)

if(NOT TARGET tuff::compiler)
  find_package(tuff REQUIRED)
endif()

add_executable(squares squares.c)
target_link_libraries(squares PRIVATE tuff::compiler tuff::runtime)
