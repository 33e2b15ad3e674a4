# A sanitizer must be in a process from its start, and Python has none.
if(NOT TARGET tuff-python OR TUFF_SANITIZE)
  return()
endif()

get_target_property(python tuff-python INTERPRETER)
execute_process(COMMAND ${python} -c "import numpy" RESULT_VARIABLE lacks_numpy ERROR_QUIET)
if(lacks_numpy)
  tuff_leave_out("the Python package's test" "NumPy for ${python}")
else()
  tuff_add_test(python ${CMAKE_COMMAND} -E env PYTHONPATH=${PROJECT_BINARY_DIR}/python
                ${python} test/python/test_numpy.py)
endif()
