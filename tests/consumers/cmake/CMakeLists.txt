# Firmware that pulls baretensor from the git URL in BARETENSOR_URL, and builds it from source.
cmake_minimum_required(VERSION 3.18)
project(firmware C)

include(FetchContent)
FetchContent_Declare(baretensor GIT_REPOSITORY "${BARETENSOR_URL}" GIT_TAG main)
FetchContent_MakeAvailable(baretensor)

add_executable(firmware train.c)
target_compile_options(firmware PRIVATE -Wall -Wextra -Werror)
target_link_libraries(firmware PRIVATE baretensor::baretensor)
