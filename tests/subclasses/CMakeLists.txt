target_sources(subclasses_tests PRIVATE mining.cpp)
# It has a local class with the name of one in the tests.
set_source_files_properties(mining.cpp TARGET_DIRECTORY subclasses_tests PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
