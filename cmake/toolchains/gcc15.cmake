include("${CMAKE_CURRENT_LIST_DIR}/conda_compiler.cmake")
keepsake_use_conda_compiler(gcc15 gcc g++ gxx=15)
