# In a checkout: the targets that build `archive`, for RUST_TARGET, RUST_CPU and RUST_CPU_FEATURES, and the tool.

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
