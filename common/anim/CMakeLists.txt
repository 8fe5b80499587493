posewire_library(anim
  SOURCES
    blend.cpp
    blend_reference.cpp
    bound_clip.cpp
    clip.cpp
    curve.cpp
    model_pose.cpp
    pose.cpp
    rig.cpp
  LINK posewire_base)
