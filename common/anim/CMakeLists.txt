posewire_library(anim
  SOURCES
    clip.cpp
    curve.cpp
    model_pose.cpp
    pose.cpp
    rig.cpp
  LINK posewire_base)
