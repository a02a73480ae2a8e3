# A program that finds a prebuilt baretensor through CMAKE_PREFIX_PATH.
cmake_minimum_required(VERSION 3.18)
project(firmware C)

find_package(baretensor 0.1 REQUIRED)

add_executable(firmware train.c)
target_link_libraries(firmware PRIVATE baretensor::baretensor)
