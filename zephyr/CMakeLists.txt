if(CONFIG_BARETENSOR)
  # Zephyr sets its flags on a target, and baretensor reads the folder's.
  get_target_property(options zephyr_interface INTERFACE_COMPILE_OPTIONS)
  add_compile_options(${TOOLCHAIN_C_FLAGS} ${options})
  add_subdirectory(.. baretensor)

  # As one of Zephyr's own libraries, the archive comes before libc and libgcc in the link.
  get_target_property(archive baretensor::baretensor IMPORTED_LOCATION)
  zephyr_library_import(baretensor_zephyr "${archive}")
  add_dependencies(baretensor_zephyr baretensor::baretensor)
  zephyr_include_directories(../include)
endif()
