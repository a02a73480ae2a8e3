# Prints the board in the tarball DIST that suits CMAKE_C_COMPILER and CMAKE_C_FLAGS.
cmake_minimum_required(VERSION 3.18)
include("${DIST}/cmake/baretensorArchive.cmake")
include("${DIST}/cmake/baretensorTarget.cmake")
baretensor_rust_target(target cpu features)
list(JOIN features "," features)
baretensor_pick_prebuilt(board "${DIST}" "${target}" "${cpu}" "${features}")
message("${board}")
