# A project that gets tuff with FetchContent.
cmake_minimum_required(VERSION 3.21)
project(fetched C)

include(FetchContent)
FetchContent_Declare(tuff GIT_REPOSITORY ${TUFF_URL} GIT_TAG main)
FetchContent_MakeAvailable(tuff)

if(TARGET tuff::runtime)
  add_subdirectory(../../../examples/builder builder)
  add_subdirectory(../../../examples/ahead-of-time ahead-of-time)
  add_subdirectory(../../../examples/network network)
endif()
