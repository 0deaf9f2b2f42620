target_link_libraries(sdl_tests PRIVATE keepsake_dependency::sdl3)

# SDL's Steam backend asks for this library by name, and gets the one that the program has loaded.
if(LINUX)
    add_library(steam_api SHARED steam_api.cpp)
    target_link_libraries(sdl_tests PRIVATE steam_api)
endif()
