add_library(keepsake_test_mod SHARED mod.cpp)
target_link_libraries(keepsake_test_mod PRIVATE keepsake_program keepsake::compiled keepsake_test_settings)
keepsake_add_suite(shared_library game.cpp)
target_link_libraries(shared_library_tests PRIVATE keepsake_test_mod)
set_target_properties(keepsake_test_mod PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
# Windows looks for a DLL beside the program.
set_target_properties(keepsake_test_mod shared_library_tests PROPERTIES RUNTIME_OUTPUT_DIRECTORY "${CMAKE_CURRENT_BINARY_DIR}")
