# Firmware that compiles two models as it builds. baretensor is the folder in BARETENSOR_SOURCE, or else is installed.
cmake_minimum_required(VERSION 3.18)
set(LANGUAGE C CACHE STRING "C or CXX")
project(firmware ${LANGUAGE})

if(BARETENSOR_SOURCE)
  add_subdirectory("${BARETENSOR_SOURCE}" baretensor)
else()
  find_package(baretensor 0.1 REQUIRED)
endif()

add_executable(firmware main.c)
set_source_files_properties(main.c PROPERTIES LANGUAGE ${LANGUAGE})
target_compile_options(firmware PRIVATE -Wall -Wextra -Werror)
# The signature with no keyword, as vendors' projects have it.
target_link_libraries(firmware m)

baretensor_compile_model(firmware MODEL "models/a model.btm" NAME net SELF_TEST)
add_subdirectory(models)
