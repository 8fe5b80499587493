posewire_library(physics_stage SOURCES stage.cpp LINK posewire_physics posewire_formats)

posewire_test(physics
  SOURCES
    joint_test.cpp
    ragdoll_test.cpp
    range_test.cpp
    robustness_test.cpp
    scenery_test.cpp
    skin_test.cpp
  LINK posewire_physics_stage posewire_room)
