posewire_library(playout
  SOURCES combine.cpp in_betweens.cpp interpolate.cpp playout_clock.cpp
  LINK posewire_anim)

# Highway has it include itself, once for each instruction set.
set_source_files_properties(combine.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
