target_sources(subclasses_tests PRIVATE depot.cpp mining.cpp)
# The tests must not see the classes in these.
set_source_files_properties(depot.cpp mining.cpp TARGET_DIRECTORY subclasses_tests PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

if(UNIX AND NOT EMSCRIPTEN)
    add_library(keepsake_test_plugin MODULE plugin.cpp)
    target_link_libraries(keepsake_test_plugin PRIVATE keepsake_program keepsake::compiled keepsake_test_settings)
    set_target_properties(keepsake_test_plugin PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
    add_dependencies(subclasses_tests keepsake_test_plugin)
    target_compile_definitions(subclasses_tests PRIVATE KEEPSAKE_TEST_PLUGIN="$<TARGET_FILE:keepsake_test_plugin>")
    target_link_libraries(subclasses_tests PRIVATE ${CMAKE_DL_LIBS})
endif()
