# baretensor_compile_model(<target> MODEL <file> NAME <name> [BOARD <board>] [TRAIN] [SELF_TEST] [OPTIONS <option>...])
#
# Runs `baretensor compile` as a step of building <target>, which gets <name>.c, the folder of <name>.h, and
# baretensor::baretensor. The step runs again when the file, the tool or the options change.
#
#   MODEL      the model file. A relative path starts from the current source folder
#   BOARD      by default, the one that the archive was built for
#   OPTIONS    further options of `baretensor compile`, such as --only head
#
# The tool must be of the archive's version. It is the cache variable BARETENSOR_TOOL if that is set. If not, it is
# built with Cargo where the archive is too, and is otherwise `baretensor` on the PATH.
function(baretensor_compile_model target)
  cmake_parse_arguments(PARSE_ARGV 1 given "TRAIN;SELF_TEST" "MODEL;NAME;BOARD" "OPTIONS")
  if(NOT TARGET "${target}")
    message(FATAL_ERROR "baretensor_compile_model: \"${target}\" is not a target.")
  elseif(DEFINED given_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "baretensor_compile_model: \"${given_UNPARSED_ARGUMENTS}\" is not one of its keywords.")
  elseif(NOT DEFINED given_MODEL OR NOT DEFINED given_NAME)
    message(FATAL_ERROR "baretensor_compile_model: it needs MODEL <file> and NAME <name>.")
  elseif(NOT given_NAME MATCHES "^[A-Za-z][A-Za-z0-9_]*$")
    message(FATAL_ERROR "baretensor_compile_model: the name \"${given_NAME}\" is not an identifier.")
  endif()
  if(NOT DEFINED given_BOARD)
    get_target_property(given_BOARD baretensor::baretensor BARETENSOR_BOARD)
  endif()
  if(given_TRAIN)
    list(APPEND given_OPTIONS --train)
  endif()
  if(given_SELF_TEST)
    list(APPEND given_OPTIONS --self-test)
  endif()
  get_filename_component(model "${given_MODEL}" ABSOLUTE)
  baretensor_find_tool(tool tool_target)

  set(folder "${CMAKE_CURRENT_BINARY_DIR}/baretensor_models/${target}")
  set(files "${folder}/${given_NAME}.c" "${folder}/${given_NAME}.h")
  add_custom_command(OUTPUT ${files}
    COMMAND "${tool}" compile "${model}" --name ${given_NAME} --board ${given_BOARD} -o "${folder}" ${given_OPTIONS}
    DEPENDS "${model}" "${tool}" ${tool_target}
    COMMENT "Compiling the model ${given_NAME}"
    VERBATIM)
  # A rule belongs to one folder, and the target may be another's.
  add_custom_target(${target}_${given_NAME}_model DEPENDS ${files})
  add_dependencies(${target} ${target}_${given_NAME}_model)

  target_sources(${target} PRIVATE ${files})
  set_source_files_properties(${files} TARGET_DIRECTORY ${target} PROPERTIES
    GENERATED TRUE COMPILE_OPTIONS "-ffunction-sections;-fdata-sections")
  if(NOT CMAKE_C_COMPILER_LOADED)
    set_source_files_properties("${folder}/${given_NAME}.c" TARGET_DIRECTORY ${target} PROPERTIES LANGUAGE CXX)
  endif()
  target_include_directories(${target} PUBLIC "$<BUILD_INTERFACE:${folder}>")
  # target_link_libraries would bind the project to one of its two signatures.
  foreach(property LINK_LIBRARIES INTERFACE_LINK_LIBRARIES)
    set_property(TARGET ${target} APPEND PROPERTY ${property} baretensor::baretensor)
  endforeach()
endfunction()

# Sets the tool's path, and the target that builds it, if any.
function(baretensor_find_tool path_result target_result)
  if(NOT BARETENSOR_TOOL AND TARGET baretensor_tool)
    get_target_property(path baretensor_tool BARETENSOR_PATH)
    set(${path_result} "${path}" PARENT_SCOPE)
    set(${target_result} baretensor_tool PARENT_SCOPE)
    return()
  endif()
  if(NOT BARETENSOR_TOOL)
    # An empty entry would count as found.
    unset(BARETENSOR_TOOL CACHE)
  endif()
  find_program(BARETENSOR_TOOL baretensor NO_CMAKE_FIND_ROOT_PATH DOC "The baretensor tool, for the build machine")
  if(NOT EXISTS "${BARETENSOR_TOOL}")
    message(FATAL_ERROR "baretensor_compile_model: there is no tool at \"${BARETENSOR_TOOL}\". "
                        "Put baretensor on the PATH, or give its path in BARETENSOR_TOOL.")
  endif()
  set(${path_result} "${BARETENSOR_TOOL}" PARENT_SCOPE)
  set(${target_result} "" PARENT_SCOPE)
endfunction()
