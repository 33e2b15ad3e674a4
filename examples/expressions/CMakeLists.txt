cmake_minimum_required(VERSION 3.21)
project(expressions C)

if(NOT TARGET tuff::compiler)
  find_package(tuff REQUIRED)
endif()

add_executable(evaluate evaluate.c front_end.c)
target_link_libraries(evaluate PRIVATE tuff::compiler tuff::runtime)
