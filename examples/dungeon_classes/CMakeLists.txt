keepsake_add_example(EXPECT "${CMAKE_CURRENT_SOURCE_DIR}/expected.txt")
