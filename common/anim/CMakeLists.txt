posewire_library(anim
  SOURCES
    bake/bake.cpp
    bake/bake_channels.cpp
    bake/bake_timeline.cpp
    bake/bound_clip.cpp
    bake/conform.cpp
    bake/root_motion.cpp
    bake/root_turn.cpp
    blend_space/blend_space.cpp
    blend_space/sample_map.cpp
    data/clip.cpp
    data/curve.cpp
    data/graph.cpp
    data/joint_words.cpp
    data/pose.cpp
    data/rig.cpp
    eval/blend.cpp
    eval/blend_plan.cpp
    eval/blend_reference.cpp
    eval/composer.cpp
    eval/constraints.cpp
    eval/measure.cpp
    eval/model_pose.cpp
    eval/model_pose_simd.cpp
    eval/pose_distance.cpp
    eval/two_bone.cpp
  LINK posewire_base hwy::hwy)

# Highway has these include themselves, once for each instruction set.
set_source_files_properties(eval/blend.cpp eval/model_pose_simd.cpp eval/pose_distance.cpp
  PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
