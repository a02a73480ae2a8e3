# The target is another folder's.
set(BATCH 3 CACHE STRING "The samples in a training step")
baretensor_compile_model(firmware MODEL "a model.btm" NAME learner BOARD m0 TRAIN SELF_TEST OPTIONS --batch ${BATCH})
