# Use with add_subdirectory or FetchContent, and link baretensor::baretensor or call baretensor_compile_model.
# In a checkout it builds the archive. In the tarball from `make dist` it takes the prebuilt one that suits the flags.
# Either folder is also an ESP-IDF component and a Zephyr module. See firmware.md and sdks.md.
cmake_minimum_required(VERSION 3.18...3.21)

if(ESP_PLATFORM AND COMPONENT_DIR STREQUAL CMAKE_CURRENT_LIST_DIR)
  # ESP-IDF first reads this file as a script, which ends in this call.
  idf_component_register(INCLUDE_DIRS include)
  target_link_libraries(${COMPONENT_LIB} INTERFACE baretensor::baretensor)
endif()

file(STRINGS include/baretensor.h version REGEX "^#define TENSOR_VERSION_(MAJOR|MINOR|PATCH) ")
list(TRANSFORM version REPLACE ".* " "")
list(JOIN version "." version)
project(baretensor VERSION ${version} LANGUAGES C)

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" top_level)
set(BARETENSOR_FEATURES "" CACHE STRING "Cargo features: any of heap, portable and std")
set(BARETENSOR_CPU_FLAGS "" CACHE STRING "The firmware's CPU flags, if they are set on its targets only")
set(BARETENSOR_RUST_TARGET "" CACHE STRING "The Rust target, in place of the one that the compiler flags imply")
set(BARETENSOR_TOOL "" CACHE FILEPATH "The baretensor tool, in place of building it")
option(BARETENSOR_INSTALL "Add baretensor's install rules" ${top_level})

include(cmake/baretensorArchive.cmake)
include(cmake/baretensorModel.cmake)
include(cmake/baretensorTarget.cmake)
baretensor_rust_target(RUST_TARGET RUST_CPU RUST_CPU_FEATURES)
list(JOIN RUST_CPU_FEATURES "," RUST_CPU_FEATURES)

if(EXISTS "${PROJECT_SOURCE_DIR}/Cargo.toml")
  include(cmake/baretensorSource.cmake)
elseif(BARETENSOR_FEATURES)
  message(FATAL_ERROR "baretensor: prebuilt archives have the features that `make dist FEATURES=..` gave them. "
                      "Leave BARETENSOR_FEATURES empty, or build from source.")
else()
  baretensor_pick_prebuilt(board "${PROJECT_SOURCE_DIR}" "${RUST_TARGET}" "${RUST_CPU}" "${RUST_CPU_FEATURES}")
  message(STATUS "baretensor: the prebuilt archive ${board}")
  baretensor_read_prebuilt("${PROJECT_SOURCE_DIR}/${board}" RUST_TARGET RUST_CPU RUST_CPU_FEATURES)
  set(archive "${PROJECT_SOURCE_DIR}/${board}/lib/libbaretensor.a")
endif()

baretensor_import("${archive}" "${PROJECT_SOURCE_DIR}/include" "${RUST_TARGET}" "${RUST_CPU}" "${RUST_CPU_FEATURES}" GLOBAL)
if(TARGET baretensor_archive)
  add_dependencies(baretensor::baretensor baretensor_archive)
endif()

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
  install(FILES cmake/baretensorArchive.cmake cmake/baretensorModel.cmake cmake/baretensorTarget.cmake
                "${PROJECT_BINARY_DIR}/baretensorConfig.cmake" "${PROJECT_BINARY_DIR}/baretensorConfigVersion.cmake"
          DESTINATION lib/cmake/baretensor)
endif()
