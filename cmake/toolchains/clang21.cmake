include("${CMAKE_CURRENT_LIST_DIR}/conda_compiler.cmake")
keepsake_use_conda_compiler(clang21 clang clang++ clangxx=21)
keepsake_use_standard(23)
