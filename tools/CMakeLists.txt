file(GLOB shared_sources CONFIGURE_DEPENDS *.c)
tuff_add_objects(tuff-tool-objects ${shared_sources})
target_link_libraries(tuff-tool-objects PUBLIC ${CMAKE_DL_LIBS})

# The driver reaches inside the compiler, which only the static library allows.
tuff_glob(driver_sources opt/*.c)
list(FILTER driver_sources EXCLUDE REGEX "/main\\.c$")
tuff_add_objects(tuff-driver-objects ${driver_sources})
add_library(tuff-driver STATIC $<TARGET_OBJECTS:tuff-driver-objects> $<TARGET_OBJECTS:tuff-tool-objects>)
add_library(tuff::driver ALIAS tuff-driver)
set_target_properties(tuff-driver PROPERTIES EXPORT_NAME driver)
set_property(GLOBAL APPEND PROPERTY TUFF_LIBRARIES tuff-driver)
target_link_libraries(tuff-driver PUBLIC tuff::compiler-static PRIVATE ${CMAKE_DL_LIBS})
if(TUFF_HAVE_SPIRV_TOOLS)
  target_compile_definitions(tuff-driver-objects PRIVATE TUFF_HAVE_SPIRV_TOOLS)
  if(TUFF_SPIRV_TOOLS_LIBRARY MATCHES "\\.so$") # which is then loaded at need
    target_sources(tuff-driver-objects PRIVATE ${validate_sources})
    target_include_directories(tuff-driver-objects SYSTEM PRIVATE ${TUFF_SPIRV_TOOLS_INCLUDE_DIR})
    target_compile_definitions(tuff-driver-objects PRIVATE
      TUFF_SPIRV_TOOLS_FILE="${TUFF_SPIRV_TOOLS_LIBRARY}"
      $<TARGET_PROPERTY:tuff-validate-objects,COMPILE_DEFINITIONS>)
  else()
    target_link_libraries(tuff-driver PRIVATE tuff::validate-static)
  endif()
endif()

# It exports all of the compiler's API, and nothing else, to plugins.
tuff_add_program(tuff-opt SOURCES opt/main.c
  LINK tuff-compiler-objects tuff-common-objects tuff::driver)
target_link_options(tuff-opt PRIVATE LINKER:--export-dynamic LINKER:--exclude-libs,ALL)
tuff_pack_relocations(tuff-opt)
add_executable(tuff::tuff-opt ALIAS tuff-opt)
set_property(GLOBAL APPEND PROPERTY TUFF_PROGRAMS tuff-opt)

tuff_glob(run_sources run/*.c)
if(run_sources AND TARGET tuff::runtime-static)
  tuff_add_program(tuff-run SOURCES ${run_sources}
    LINK tuff-tool-objects tuff::program-static tuff::compiler-static)
  set_property(GLOBAL APPEND PROPERTY TUFF_PROGRAMS tuff-run)
endif()
