# Decides which archives suit a firmware, and defines baretensor::baretensor.
#
# A build is a Rust target, CPU and CPU features. An archive is one, and baretensor_rust_target gives the most that a
# firmware's flags allow as another. The archive suits the firmware if they have one ABI, and it needs nothing more.

# Adds to `needs` if `build` matches.
macro(baretensor_need need pattern)
  if(build MATCHES "${pattern}")
    list(APPEND needs "${need}")
  endif()
endmacro()

# Sets a build's ABI, and the list of what its code needs of the core.
function(baretensor_needs abi_result needs_result target cpu features)
  set(build "${target} ${cpu} ${features}")
  set(abi "${target}")
  set(needs "")
  if(target MATCHES "^thumbv.*-none-(eabi(hf)?)$")
    set(abi "${CMAKE_MATCH_1}")
    baretensor_need("Thumb-2" "v7|v8m.main")
    baretensor_need("Armv8-M" "v8m")
    baretensor_need("the DSP extension" "v7em|cortex-m(33|55)|[+]dsp")
    baretensor_need("an FPU" "eabihf|cortex-m(4|7|33|55)|[+]fp-armv8")
    baretensor_need("FPv5" "v8m.main.*(eabihf|cortex-|[+]fp-armv8)|cortex-m7")
    baretensor_need("Helium" "cortex-m55")
    if(NOT features MATCHES "-fp64")
      baretensor_need("a double-precision FPU" "cortex-m(7|55)")
    endif()
    if(NOT features MATCHES "strict-align")
      baretensor_need("unaligned accesses" "v7|v8m.main")
    endif()
  elseif(target MATCHES "^riscv32i[mac]*-unknown-none-elf$")
    set(abi ilp32)
    baretensor_need("the M extension" "32im")
    baretensor_need("the A extension" "32im?a")
    baretensor_need("the C extension" "32im?a?c")
  endif()
  set(${abi_result} "${abi}" PARENT_SCOPE)
  set(${needs_result} "${needs}" PARENT_SCOPE)
endfunction()

# Sets `result` to why an archive of the first build does not suit firmware of the second, or to nothing if it does.
function(baretensor_mismatch result target cpu features wanted_target wanted_cpu wanted_features)
  baretensor_needs(abi needs "${target}" "${cpu}" "${features}")
  baretensor_needs(wanted_abi allowed "${wanted_target}" "${wanted_cpu}" "${wanted_features}")
  list(REMOVE_ITEM needs "" ${allowed})
  set(reason "")
  if(NOT abi STREQUAL wanted_abi)
    set(reason "It has another ABI.")
  elseif(needs)
    list(JOIN needs ", " needs)
    string(REGEX REPLACE ", ([^,]+)$" " and \\1" needs "${needs}")
    set(reason "It needs ${needs}, which the flags leave out.")
  endif()
  set(${result} "${reason}" PARENT_SCOPE)
endfunction()

# Sets the build of the archive in an install prefix, from the call that ends its baretensorConfig.cmake.
function(baretensor_read_prebuilt prefix target_result cpu_result features_result)
  file(READ "${prefix}/lib/cmake/baretensor/baretensorConfig.cmake" text)
  string(REGEX MATCH "baretensor_find_archive[(]\"([^\"]*)\" \"([^\"]*)\" \"([^\"]*)\"" call "${text}")
  set(${target_result} "${CMAKE_MATCH_1}" PARENT_SCOPE)
  set(${cpu_result} "${CMAKE_MATCH_2}" PARENT_SCOPE)
  set(${features_result} "${CMAKE_MATCH_3}" PARENT_SCOPE)
endfunction()

# Sets `result` to the fastest of the boards in `folder` that suit the firmware's build, or stops.
function(baretensor_pick_prebuilt result folder wanted_target wanted_cpu wanted_features)
  # The folder's own name may look like a pattern.
  string(REGEX REPLACE "[][*?]" "[\\0]" literal "${folder}")
  file(GLOB boards RELATIVE "${folder}" "${literal}/*/lib/cmake/baretensor/baretensorConfig.cmake")
  list(TRANSFORM boards REPLACE "/.*" "")
  # Of two copies of an archive, the lesser core's comes first.
  list(SORT boards COMPARE NATURAL)
  set(best_rank "")
  foreach(board IN LISTS boards)
    baretensor_read_prebuilt("${folder}/${board}" target cpu features)
    baretensor_mismatch(reason "${target}" "${cpu}" "${features}" "${wanted_target}" "${wanted_cpu}" "${wanted_features}")
    baretensor_needs(abi needs "${target}" "${cpu}" "${features}")
    # A digit for each unit that makes code faster, the greatest gain first.
    set(rank "")
    foreach(unit Helium DSP FPU Thumb-2 "M ext" "C ext" "A ext")
      if(needs MATCHES "${unit}")
        string(APPEND rank 1)
      else()
        string(APPEND rank 0)
      endif()
    endforeach()
    if(NOT reason AND rank STRGREATER best_rank)
      set(best_rank "${rank}")
      set(${result} "${board}" PARENT_SCOPE)
    endif()
  endforeach()
  if(best_rank STREQUAL "")
    string(JOIN " " called_for ${wanted_target} ${wanted_cpu} ${wanted_features})
    list(JOIN boards ", " boards)
    message(FATAL_ERROR "baretensor: the compiler flags call for ${called_for}, and no prebuilt archive suits that. "
                        "Build from source, in a checkout. The archives here are for: ${boards}.")
  endif()
endfunction()

# The archive is one object with a section for each function, so without --gc-sections all of it is linked.
function(baretensor_link_flags result target)
  set(flags -Wl,--gc-sections)
  if(APPLE)
    set(flags -Wl,-dead_strip)
  endif()
  if(NOT target MATCHES "-none")
    list(APPEND flags -lm -lpthread -ldl)
  endif()
  set(${result} "${flags}" PARENT_SCOPE)
endfunction()

# The board whose int8 kernels a build has, for `baretensor compile`. The DSP and Helium ones read unaligned words.
function(baretensor_board result target cpu features)
  baretensor_needs(abi needs "${target}" "${cpu}" "${features}")
  if(NOT target MATCHES "^(thumb|riscv32)")
    set(board host)
  elseif(target MATCHES "^riscv32")
    set(board rv32)
  elseif(needs MATCHES "Helium.*unaligned")
    set(board m55)
  elseif(needs MATCHES "DSP.*unaligned")
    set(board m4)
  else()
    set(board m0)
  endif()
  set(${result} ${board} PARENT_SCOPE)
endfunction()

# Further arguments go to add_library.
function(baretensor_import archive include_folder target cpu features)
  baretensor_link_flags(flags "${target}")
  baretensor_board(board "${target}" "${cpu}" "${features}")
  add_library(baretensor::baretensor STATIC IMPORTED ${ARGN})
  set_target_properties(baretensor::baretensor PROPERTIES
    BARETENSOR_BOARD ${board}
    IMPORTED_LOCATION "${archive}"
    INTERFACE_INCLUDE_DIRECTORIES "${include_folder}"
    INTERFACE_LINK_LIBRARIES "${flags}")
endfunction()
