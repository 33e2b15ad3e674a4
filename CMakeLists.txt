cmake_minimum_required(VERSION 3.21)
project(tuff VERSION 0.1.0 LANGUAGES C
        DESCRIPTION "A GPU compiler middle-end and Vulkan runtime")

option(TUFF_BUILD_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(TUFF_INSTALL "Add the rules for installing and packaging" ${PROJECT_IS_TOP_LEVEL})
option(TUFF_WERROR "Treat warnings as errors" ${PROJECT_IS_TOP_LEVEL})
option(TUFF_REQUIRE_ALL "Fail, and do not leave a part out, when a package is missing" OFF)
option(TUFF_FORBID_SKIPS "Fail where a test would be skipped, as it is for old packages or sanitizers" OFF)
set(TUFF_SANITIZE "" CACHE STRING "Sanitizers, as for -fsanitize: address,undefined or thread")

if(PROJECT_IS_TOP_LEVEL)
  if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Debug, Release or RelWithDebInfo" FORCE)
  endif()
  set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
  string(REPLACE "-O3" "-O2" CMAKE_C_FLAGS_RELEASE "${CMAKE_C_FLAGS_RELEASE}")
elseif(NOT TUFF_INSTALL AND NOT TUFF_BUILD_TESTS)
  set_property(DIRECTORY PROPERTY EXCLUDE_FROM_ALL ON) # only what the project uses is built
endif()

include(GNUInstallDirs)
include(cmake/Targets.cmake)
include(cmake/Dependencies.cmake)
include(cmake/AddKernels.cmake)

# What the compiler and the runtime share. Each library has its own hidden copy.
set(system posix)
if(WIN32)
  set(system windows)
endif()
tuff_glob(common_sources support/target*.c support/signature*.c support/status*.c
          support/system_${system}.c support/staged_file.c
          support/arena.c support/capability.c support/containers.c support/json.c
          support/message.c support/spelling.c support/writer.c)
tuff_add_objects(tuff-common-objects ${common_sources})

# What the compiler and the running of programs share, likewise.
tuff_glob(machine_sources machine/*.c support/*.c)
list(REMOVE_ITEM machine_sources ${common_sources})
list(FILTER machine_sources EXCLUDE REGEX "/support/system_[a-z]+\\.c$")
tuff_add_objects(tuff-machine-objects ${machine_sources})

tuff_glob(validate_sources backend/validate/*.c)
tuff_glob(compiler_sources ir/*.c passes/*.c backend/*.c compiler/*.c)
list(REMOVE_ITEM compiler_sources ${validate_sources})
tuff_add_objects(tuff-compiler-objects ${compiler_sources})
tuff_add_library(compiler OUTPUT_NAME tuff
  OBJECTS tuff-compiler-objects tuff-machine-objects tuff-common-objects LINK m)
tuff_pack_relocations(tuff-compiler)

if(TUFF_HAVE_SPIRV_TOOLS)
  tuff_add_objects(tuff-validate-objects ${validate_sources})
  target_link_libraries(tuff-validate-objects PRIVATE tuff::spirv-tools)
  file(STRINGS ${TUFF_SPIRV_TOOLS_INCLUDE_DIR}/spirv-tools/libspirv.h option REGEX 32BitBitwise)
  if(option)
    target_compile_definitions(tuff-validate-objects PRIVATE TUFF_HAVE_WIDE_BITWISE_OPTION)
  endif()
  tuff_add_library(validate OBJECTS tuff-validate-objects tuff-common-objects LINK tuff::spirv-tools)
endif()

if(Vulkan_FOUND AND EXISTS ${PROJECT_SOURCE_DIR}/runtime/CMakeLists.txt)
  add_subdirectory(runtime)
  add_subdirectory(program)
  if(PROJECT_IS_TOP_LEVEL)
    add_subdirectory(python)
  endif()
endif()

add_subdirectory(tools)

# All that is installed.
get_property(libraries GLOBAL PROPERTY TUFF_LIBRARIES)
get_property(programs GLOBAL PROPERTY TUFF_PROGRAMS)
add_custom_target(tuff-product DEPENDS ${libraries} ${programs})
if(TUFF_INSTALL)
  include(cmake/Install.cmake)
endif()

if(TUFF_BUILD_TESTS)
  enable_testing()
  add_subdirectory(test)
endif()
