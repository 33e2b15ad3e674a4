# All the examples. Each folder is also a project of its own.
cmake_minimum_required(VERSION 3.21)
project(tuff-examples C)

add_subdirectory(ahead-of-time)
add_subdirectory(builder)
add_subdirectory(custom-op)
add_subdirectory(expressions)
add_subdirectory(llama)
add_subdirectory(network)
