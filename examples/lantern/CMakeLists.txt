if(TARGET keepsake_dependency::sdl3)
    keepsake_add_example(ARGS --script "${CMAKE_CURRENT_SOURCE_DIR}/script.txt"
                         EXPECT "${CMAKE_CURRENT_SOURCE_DIR}/expected.txt")
    target_link_libraries(lantern PRIVATE keepsake_dependency::sdl3)
endif()
