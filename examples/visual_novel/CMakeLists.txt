keepsake_add_example(ARGS --script "${CMAKE_CURRENT_SOURCE_DIR}/demo.txt" EXPECT "${CMAKE_CURRENT_SOURCE_DIR}/expected.txt")
