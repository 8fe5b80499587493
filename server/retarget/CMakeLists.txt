posewire_library(retarget
  SOURCES
    bones.cpp
    calibration.cpp
    center.cpp
    clip_edits.cpp
    fit.cpp
    humanoid_by_name.cpp
    humanoid_by_shape.cpp
    humanoid_transfer.cpp
    joint_names.cpp
    mirror.cpp
    named_transfer.cpp
    retarget.cpp
    skeleton.cpp
  LINK posewire_anim)
