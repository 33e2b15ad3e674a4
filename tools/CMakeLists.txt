file(GLOB shared_sources CONFIGURE_DEPENDS *.c)
tuff_add_objects(tuff-tool-objects ${shared_sources})

tuff_glob(opt_sources opt/*.c)
if(opt_sources)
  tuff_add_program(tuff-opt SOURCES ${opt_sources} LINK tuff-tool-objects tuff::compiler-static)
  set_property(GLOBAL APPEND PROPERTY TUFF_PROGRAMS tuff-opt)
  if(TUFF_HAVE_SPIRV_TOOLS)
    target_link_libraries(tuff-opt PRIVATE tuff::validate-static)
    target_compile_definitions(tuff-opt PRIVATE TUFF_HAVE_SPIRV_TOOLS)
  endif()
endif()

tuff_glob(run_sources run/*.c)
if(run_sources AND TARGET tuff::runtime-static)
  tuff_add_program(tuff-run SOURCES ${run_sources}
    LINK tuff-tool-objects tuff-interp-objects tuff::compiler-static tuff::runtime-static)
  set_property(GLOBAL APPEND PROPERTY TUFF_PROGRAMS tuff-run)
endif()
