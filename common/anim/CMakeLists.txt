find_package(hwy REQUIRED GLOBAL)

posewire_library(anim
  SOURCES
    bake.cpp
    bake_channels.cpp
    bake_timeline.cpp
    blend.cpp
    blend_plan.cpp
    blend_reference.cpp
    bound_clip.cpp
    clip.cpp
    curve.cpp
    model_pose.cpp
    model_pose_simd.cpp
    pose.cpp
    rig.cpp
    root_motion.cpp
  LINK posewire_base hwy::hwy)

# Highway has these include themselves, once for each instruction set.
set_source_files_properties(blend.cpp model_pose_simd.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
