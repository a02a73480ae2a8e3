# The packages for SDKs. The tarball is itself the CMake, Zephyr and ESP-IDF one.

DIST_FILES += CMakeLists.txt cmake idf_component.yml zephyr docs/sdks.md
ARDUINO_ZIP := build/dist/baretensor-arduino-$(VERSION).zip

.PHONY: dist-arduino
dist: dist-arduino

dist-arduino: dist-folder
	@python3 -B packages/arduino/build_zip.py build/dist/$(DIST) $(VERSION) $(ARDUINO_ZIP) $(ARCHIVE_BOARDS)
	@echo "wrote $(ARDUINO_ZIP)"

# The end of check-consumers, which has made the dist.
check_packages = tests/packages/run build/dist/$(DIST) $(ARDUINO_ZIP) $(TOOL) '$(m4.run)' '$(m4.cc)' '$(m4.cxx)' '$(m4.ldflags)' \
  $(foreach board,$(PREBUILT_BOARDS),'$(or $($(board).archive),$(board)) $($(board).arch)')

check-consumers: setup-arm-c++
