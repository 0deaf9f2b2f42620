if(EMSCRIPTEN)
    return()
endif()
keepsake_add_test_program(two_files sees.cpp misses.cpp)
# In one unit, both would see the description.
set_target_properties(two_files PROPERTIES UNITY_BUILD OFF)
add_test(NAME two_files COMMAND two_files)
set_tests_properties(two_files PROPERTIES PASS_REGULAR_EXPRESSION "keepsake: one source file sees describe<.*Purse")
