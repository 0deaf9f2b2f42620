if(MSVC)
    return()
endif()

# These call the compiler with flags of their own, so they cannot share the header that the other misuses precompile.
set(flags "${CMAKE_CURRENT_BINARY_DIR}/flags-$<CONFIG>.rsp")
keepsake_write_flags("${flags}" keepsake_program)
set(check_syntax "${CMAKE_CXX_COMPILER}" "@${flags}" -DKEEPSAKE_COMPILED -fsyntax-only)
set(misuses "${PROJECT_SOURCE_DIR}/tests/compile_fail")

if(KEEPSAKE_TEST_BUILDS)
    keepsake_add_misuse(compile_fail.local_type "${misuses}/as_msvc/local_type.cpp" ${check_syntax} -DKEEPSAKE_NO_LOCAL_TYPES)
endif()

if(CMAKE_CXX_FLAGS MATCHES "-freflection")
    file(GLOB sources CONFIGURE_DEPENDS "${misuses}/reflection/*.cpp")
    foreach(source IN LISTS sources)
        cmake_path(GET source STEM name)
        keepsake_add_misuse(compile_fail.reflection.${name} "${source}" ${check_syntax})
    endforeach()

    include("${keepsake_scripts}/docs.cmake")
    keepsake_add_page("${PROJECT_SOURCE_DIR}/docs/reflection.md")
endif()
