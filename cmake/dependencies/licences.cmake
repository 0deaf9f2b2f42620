# Puts the licence of a dependency that the build brought in the `licenses` folder of its prefix.

function(keepsake_stage_licence name from)
    set(folder "${keepsake_stage}/${name}/licenses")
    file(GLOB files "${from}/LICENSE*")
    if(files)
        file(COPY ${files} DESTINATION "${folder}")
    elseif(name STREQUAL "sqlite")
        # It is in the public domain, and says so only at the top of its files.
        file(READ "${keepsake_stage}/sqlite/include/sqlite3.h" notice LIMIT 1000)
        string(REGEX REPLACE "\n[*][*][*].*" "\n" notice "${notice}")
        string(REGEX REPLACE "^/[*]\n|[*][*] ?" "" notice "${notice}")
        file(CONFIGURE OUTPUT "${folder}/LICENSE" CONTENT "@notice@" @ONLY)
    endif()
endfunction()

# A conda environment has no licences. They stay in the unpacked package, which its record names.
function(keepsake_stage_conda_licence name)
    list(GET keepsake_${name}_CONDA 0 package)
    file(GLOB record "${keepsake_conda_prefix}/conda-meta/${package}-${keepsake_${name}_VERSION}-*.json")
    file(READ "${record}" record)
    string(JSON unpacked ERROR_VARIABLE absent GET "${record}" extracted_package_dir)
    file(TO_CMAKE_PATH "${unpacked}" unpacked)
    keepsake_stage_licence(${name} "${unpacked}/info/licenses")
endfunction()
