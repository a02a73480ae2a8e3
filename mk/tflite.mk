# .tflite models against TFLite Micro. BARETENSOR_MODELS names the folder of public models that docs/tflite.md lists.

.PHONY: tflite-fixtures check-tflite-boards person check-person
CHECKS += check-tflite-boards check-person

tflite-fixtures: setup-tflite ## Regenerate the .tflite fixtures, and TFLite Micro's results for them
	$(PYTHON) -B scripts/oracle/tflite_keras.py
	$(PYTHON) -B scripts/oracle/tflite_fixtures.py

build/tflite/%/trials.h: FORCE setup-host
	@TFLITE_BOARD=$* cargo test --quiet --features $(INT8_TEST_FEATURES) --test tflite -- --ignored write_firmware >/dev/null

TFLITE_IMAGES := 0 1 2
$(foreach board,$(BOARDS),$(foreach image,$(TFLITE_IMAGES),$(eval $(call program,$(board),tflite$(image),\
  tests/tflite/boards.c tests/c/check.h build/tflite/$(board)/trials.h,$(CHECK_FEATURES),-O0 -DIMAGE=$(image) \
  -Ibuild/tflite/$(board) -DCHECK_BOARD='"$(board)"' $(if $(filter m55,$(board)),-Tboards/an547-ddr.ld -Tpicolibc.ld)))))

check-tflite-boards: $(foreach image,$(TFLITE_IMAGES),$(BOARDS:%=run-%-tflite$(image)))

build/person/net.c: $(BARETENSOR_MODELS)/person_detect.tflite $(TOOL)
	@$(TOOL) compile $< --name net --board m4 -o $(@D)

build/person/%.inc: $(BARETENSOR_MODELS)/%.bmp
	@mkdir -p $(@D)
	@od -An -v -tu1 $< | sed 's/[0-9][0-9]*/&,/g' >$@

$(eval $(call program,m4,person,examples/person/main.c build/person/net.c build/person/person.inc \
  build/person/no_person.inc,,-Ibuild/person))

person: $(if $(BARETENSOR_MODELS),run-m4-person) ## Tell a person from nobody with an int8 .tflite model, on the emulated m4
	@$(if $(BARETENSOR_MODELS),,echo "skipped the person example: BARETENSOR_MODELS is not set; see docs/tflite.md")

check-person: person
