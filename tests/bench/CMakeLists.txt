posewire_benchmark(evaluator
  SOURCES evaluator.cpp evaluator_crowd.cpp evaluator_ozz.cpp evaluator_sdk.cpp
  LINK posewire_test_load)

# ozz-animation is measured too if a copy is installed; name its prefix in CMAKE_PREFIX_PATH.
find_path(OZZ_INCLUDE_DIR ozz/animation/runtime/sampling_job.h)
find_library(OZZ_OFFLINE NAMES ozz_animation_offline_r ozz_animation_offline)
find_library(OZZ_RUNTIME NAMES ozz_animation_r ozz_animation)
find_library(OZZ_BASE NAMES ozz_base_r ozz_base)
if(OZZ_INCLUDE_DIR AND OZZ_OFFLINE AND OZZ_RUNTIME AND OZZ_BASE)
  set_source_files_properties(evaluator_ozz.cpp PROPERTIES COMPILE_DEFINITIONS POSEWIRE_HAS_OZZ)
  target_include_directories(evaluator_bench SYSTEM PRIVATE ${OZZ_INCLUDE_DIR})
  target_link_libraries(evaluator_bench PRIVATE ${OZZ_OFFLINE} ${OZZ_RUNTIME} ${OZZ_BASE})
endif()

posewire_benchmark(codec SOURCES codec_bench.cpp LINK posewire_codec_takes)

posewire_program(codec_train SOURCES codec_train.cpp LINK posewire_codec_takes)
set_target_properties(codec_train PROPERTIES EXCLUDE_FROM_ALL ON)
