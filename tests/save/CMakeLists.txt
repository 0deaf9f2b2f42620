# It is about how files are built, to which a sanitizer adds only time.
if(CMAKE_CXX_FLAGS MATCHES "-fsanitize" OR NOT KEEPSAKE_SLOW_TESTS)
    return()
endif()

keepsake_add_test_program(save_macros macros.cpp HEADER_ONLY NO_PCH)
keepsake_add_run(save.macros save_macros)
