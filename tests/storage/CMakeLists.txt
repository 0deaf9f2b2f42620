if(NOT KEEPSAKE_SLOW_TESTS)
    return()
endif()

keepsake_add_test_program(no_threads no_threads.cpp NO_SIMDJSON)
keepsake_add_run(storage.no_threads no_threads)
