# Use with add_subdirectory or FetchContent, and link baretensor::baretensor or call baretensor_compile_model.
# See docs/firmware.md.
cmake_minimum_required(VERSION 3.18)

file(STRINGS Cargo.toml version_line REGEX "^version = ")
string(REGEX MATCH "[0-9]+\\.[0-9]+\\.[0-9]+" version "${version_line}")
project(baretensor VERSION ${version} LANGUAGES C)

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" top_level)
set(BARETENSOR_FEATURES "" CACHE STRING "Cargo features: any of heap, portable and std")
set(BARETENSOR_CPU_FLAGS "" CACHE STRING "The firmware's CPU flags, if they are set on its targets only")
set(BARETENSOR_RUST_TARGET "" CACHE STRING "The Rust target, in place of the one that the compiler flags imply")
set(BARETENSOR_TOOL "" CACHE FILEPATH "The baretensor tool, in place of building it")
option(BARETENSOR_INSTALL "Add baretensor's install rules" ${top_level})

include(cmake/baretensorModel.cmake)
include(cmake/baretensorTarget.cmake)
baretensor_rust_target(RUST_TARGET RUST_CPU RUST_CPU_FEATURES)
list(JOIN RUST_CPU_FEATURES "," RUST_CPU_FEATURES)

string(REGEX MATCHALL "[^ ,;]+" features "${BARETENSOR_FEATURES}")
foreach(feature IN LISTS features)
  if(NOT feature MATCHES "^(heap|portable|std)$")
    message(FATAL_ERROR "baretensor: BARETENSOR_FEATURES names \"${feature}\"; choose from heap, portable and std.")
  elseif(feature STREQUAL "std" AND RUST_TARGET MATCHES "-none")
    message(FATAL_ERROR "baretensor: the feature std needs an operating system, and ${RUST_TARGET} has none.")
  endif()
endforeach()
list(JOIN features "," features)
string(STRIP "${RUST_CPU} ${RUST_CPU_FEATURES}" cpu)
message(STATUS "baretensor: target \"${RUST_TARGET}\", CPU \"${cpu}\", features \"${features}\"")

# GNU binutils seal the archive: a cross GCC's own, or else the usual ones for the architecture.
set(rust_target_option "")
set(tools "")
set(components host)
if(NOT RUST_TARGET STREQUAL "host")
  set(rust_target_option "${RUST_TARGET}")
  set(components "target:${RUST_TARGET}")
  if(CMAKE_C_COMPILER MATCHES "^(.*-)gcc[-.0-9]*(\\.exe)?$")
    set(tools "${CMAKE_MATCH_1}")
  elseif(RUST_TARGET MATCHES "^thumb")
    set(tools arm-none-eabi-)
  elseif(RUST_TARGET MATCHES "^riscv")
    set(tools riscv64-unknown-elf-)
  elseif(RUST_TARGET MATCHES "^([^-]+)-unknown-linux-gnu$")
    set(tools "${CMAKE_MATCH_1}-linux-gnu-")
  endif()
endif()

execute_process(COMMAND bash "${PROJECT_SOURCE_DIR}/scripts/setup" ${components} RESULT_VARIABLE failed)
if(failed)
  message(FATAL_ERROR "baretensor: building from source needs bash, and Rust for ${RUST_TARGET}; see above. "
                      "A prebuilt archive from `make dist` needs neither.")
endif()

set(archive "${PROJECT_BINARY_DIR}/libbaretensor.a")
set(cargo_folder "${PROJECT_BINARY_DIR}/cargo")
if(DEFINED ENV{CARGO_TARGET_DIR})
  set(cargo_folder "$ENV{CARGO_TARGET_DIR}")
endif()
# Cargo decides what is out of date, so this always runs; the archive's time stamp changes only with its contents.
add_custom_target(baretensor_archive ALL
  COMMAND "${CMAKE_COMMAND}" -E env "CARGO_TARGET_DIR=${cargo_folder}"
          bash "${PROJECT_SOURCE_DIR}/scripts/archive" "--output=${archive}" "--target=${rust_target_option}"
          "--cpu=${RUST_CPU}" "--cpu-features=${RUST_CPU_FEATURES}" "--features=${features}" "--tools=${tools}"
  BYPRODUCTS "${archive}"
  COMMENT "Building libbaretensor.a"
  VERBATIM)

baretensor_import("${archive}" "${PROJECT_SOURCE_DIR}/include" "${RUST_TARGET}" "${RUST_CPU}" "${RUST_CPU_FEATURES}" GLOBAL)
add_dependencies(baretensor::baretensor baretensor_archive)

# The tool, for the build machine. Only baretensor_compile_model asks for it. Unoptimised, it is ready far sooner.
set(tool_features host)
set(tool_name baretensor)
if(CMAKE_HOST_WIN32)
  set(tool_name baretensor.exe)
endif()
set(cargo cargo)
if(DEFINED ENV{CARGO})
  set(cargo "$ENV{CARGO}")
endif()
set(tool "${PROJECT_BINARY_DIR}/tool/${tool_name}")
add_custom_target(baretensor_tool
  COMMAND "${CMAKE_COMMAND}" -E env --unset=MAKEFLAGS --unset=MFLAGS
          "${cargo}" build --quiet --bin baretensor --features ${tool_features} --target-dir "${cargo_folder}"
  COMMAND "${CMAKE_COMMAND}" -E copy_if_different "${cargo_folder}/debug/${tool_name}" "${tool}"
  WORKING_DIRECTORY "${PROJECT_SOURCE_DIR}"
  BYPRODUCTS "${tool}"
  COMMENT "Building the baretensor tool"
  VERBATIM)
set_target_properties(baretensor_tool PROPERTIES BARETENSOR_PATH "${tool}")

if(BARETENSOR_INSTALL)
  set(VERSION "${PROJECT_VERSION}")
  baretensor_link_flags(flags "${RUST_TARGET}")
  list(JOIN flags " " LINK_FLAGS)
  foreach(name baretensorConfig.cmake baretensorConfigVersion.cmake baretensor.pc)
    configure_file(cmake/${name}.in ${name} @ONLY)
  endforeach()
  install(FILES "${archive}" DESTINATION lib)
  install(DIRECTORY include/ DESTINATION include)
  install(FILES "${PROJECT_BINARY_DIR}/baretensor.pc" DESTINATION lib/pkgconfig)
  install(FILES cmake/baretensorModel.cmake cmake/baretensorTarget.cmake "${PROJECT_BINARY_DIR}/baretensorConfig.cmake"
                "${PROJECT_BINARY_DIR}/baretensorConfigVersion.cmake" DESTINATION lib/cmake/baretensor)
endif()
