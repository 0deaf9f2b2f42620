# The pages' links, and the page of public names. cmake/testing/docs.cmake compiles the pages' code.
find_program(KEEPSAKE_PYTHON NAMES python3 python NO_CMAKE_FIND_ROOT_PATH)
if(NOT KEEPSAKE_PYTHON)
    return()
endif()

set(compiler "")
if(KEEPSAKE_TEST_BUILDS AND NOT MSVC)
    set(flags "${CMAKE_CURRENT_BINARY_DIR}/flags-$<CONFIG>.rsp")
    keepsake_write_flags("${flags}" keepsake_program)
    set(compiler "${CMAKE_CXX_COMPILER}" "@${flags}" -DKEEPSAKE_COMPILED)
endif()

add_test(NAME manual.links COMMAND "${KEEPSAKE_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/links.py" "${PROJECT_SOURCE_DIR}")
add_test(NAME manual.names COMMAND "${KEEPSAKE_PYTHON}" -B "${CMAKE_CURRENT_SOURCE_DIR}/names.py" "${PROJECT_SOURCE_DIR}"
                                   ${compiler})
