posewire_library(test_support
  SOURCES files.cpp made_meshes.cpp people.cpp random_anim.cpp simd_targets.cpp stand_ins.cpp
  LINK posewire_anim)

posewire_library(test_stage
  SOURCES analog_crowd.cpp bare_room.cpp corpus_crowds.cpp random_commands.cpp session.cpp sets.cpp stage.cpp
  LINK GTest::gtest posewire_sim posewire_test_support)
target_compile_options(posewire_test_stage PRIVATE -O1)

# It replaces operator new, so only the programs that count allocations link it.
posewire_library(test_allocations SOURCES allocations.cpp)

posewire_library(test_load SOURCES capture_payload.cpp loopback_room.cpp walkers.cpp
  LINK posewire_listener posewire_test_allocations posewire_test_stage)
