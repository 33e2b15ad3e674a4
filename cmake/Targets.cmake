# How tuff's own code is compiled, and the functions that declare its libraries and programs.

set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)

# Link this, privately, to compile as the rest of tuff does.
add_library(tuff-options INTERFACE)
target_include_directories(tuff-options INTERFACE ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/include)
target_compile_definitions(tuff-options INTERFACE
  XXH_INLINE_ALL TUFF_RELEASE="${PROJECT_VERSION}" $<$<CONFIG:Debug>:TUFF_VERIFY_EACH>)
target_compile_options(tuff-options INTERFACE
  -ffp-contract=off # the folder and the interpreter round after every operation
  -ffunction-sections -fdata-sections
  -Wall -Wextra -Wpedantic -Wshadow -Wvla -Wundef -Wwrite-strings -Wstrict-prototypes
  -Wmissing-prototypes -Wpointer-arith -Wformat-security -Wno-missing-field-initializers
  -Wno-overlength-strings
  $<$<C_COMPILER_ID:GNU>:-Wno-format-truncation> # messages are cut to fit on purpose
  $<$<BOOL:${TUFF_WERROR}>:-Werror>)
# GCC's generic tuning clears each struct of a hundred bytes with a string instruction, which is
# slow to start. This one uses plain stores, and the code still runs on any x86-64.
if(CMAKE_C_COMPILER_ID STREQUAL GNU AND CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64
   AND NOT CMAKE_C_FLAGS MATCHES "-m(arch|tune)")
  target_compile_options(tuff-options INTERFACE -mtune=skylake)
endif()
add_link_options(LINKER:--gc-sections LINKER:--as-needed)
if(MINGW)
  # GCC takes the format attribute to mean Microsoft's printf, though MinGW's own is called.
  target_compile_options(tuff-options INTERFACE -Wno-format-security -Wno-format)
  add_link_options(LINKER:--stack,0x800000) # as on Linux, which the limits on nesting assume
endif()

if(TUFF_SANITIZE)
  add_compile_options(-fsanitize=${TUFF_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer)
  add_link_options(-fsanitize=${TUFF_SANITIZE})
endif()

# tuff_glob(VARIABLE PATTERN...): the files that match, in subfolders too.
macro(tuff_glob variable)
  file(GLOB_RECURSE ${variable} CONFIGURE_DEPENDS ${ARGN})
endmacro()

# tuff_add_objects(NAME SOURCE...): sources that are compiled once, whatever links them.
function(tuff_add_objects name)
  if(NOT ARGN)
    file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/empty.c CONTENT "typedef int empty;\n")
    set(ARGN ${PROJECT_BINARY_DIR}/empty.c)
  endif()
  add_library(${name} OBJECT ${ARGN})
  target_link_libraries(${name} PRIVATE tuff-options)
endfunction()

# tuff_add_library(PART [OUTPUT_NAME NAME] OBJECTS TARGET... [LINK LIBRARY...])
#
# Makes the shared tuff::PART and the static tuff::PART-static, whose targets are tuff-PART and
# tuff-PART-static. Their files are named libtuff-PART by default.
function(tuff_add_library part)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" OUTPUT_NAME "OBJECTS;LINK")
  if(NOT arg_OUTPUT_NAME)
    set(arg_OUTPUT_NAME tuff-${part})
  endif()
  list(TRANSFORM arg_OBJECTS REPLACE ".+" "$<TARGET_OBJECTS:\\0>")
  add_library(tuff-${part} SHARED ${arg_OBJECTS})
  add_library(tuff-${part}-static STATIC ${arg_OBJECTS})
  set_target_properties(tuff-${part} PROPERTIES
    VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})
  # A static dependency, such as Debian's SPIRV-Tools, must not be exported with us.
  target_link_options(tuff-${part} PRIVATE LINKER:--exclude-libs,ALL)
  foreach(name ${part} ${part}-static)
    add_library(tuff::${name} ALIAS tuff-${name})
    set_target_properties(tuff-${name} PROPERTIES OUTPUT_NAME ${arg_OUTPUT_NAME} EXPORT_NAME ${name})
    target_link_libraries(tuff-${name} PRIVATE ${arg_LINK})
    target_include_directories(tuff-${name} INTERFACE
      $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
      $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
    set_property(GLOBAL APPEND PROPERTY TUFF_LIBRARIES tuff-${name})
  endforeach()
endfunction()

# tuff_pack_relocations(TARGET): the op tables are mostly pointers, whose relocations would be a
# twelfth of the library. Both the linker and the C library must know the packed form.
function(tuff_pack_relocations target)
  if(CMAKE_CROSSCOMPILING)
    return()
  endif()
  include(CheckCSourceRuns)
  set(CMAKE_REQUIRED_LINK_OPTIONS -pie LINKER:-z,pack-relative-relocs,--fatal-warnings)
  check_c_source_runs("const char *text = \"\"; int main(void) { return *text; }" TUFF_HAVE_RELR)
  if(TUFF_HAVE_RELR)
    target_link_options(${target} PRIVATE LINKER:-z,pack-relative-relocs)
  endif()
endfunction()

# tuff_add_program(NAME SOURCES FILE... [LINK LIBRARY...]): an executable that may use internal
# headers.
function(tuff_add_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINK")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE tuff-options ${arg_LINK} m)
endfunction()
