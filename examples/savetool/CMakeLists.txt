keepsake_add_example(ARGS show "${CMAKE_CURRENT_SOURCE_DIR}/sample.json" INSTALL)
