# What the test and the maker of fixtures share: each reads a fixture into a transcript.
posewire_library(compat_readers
  SOURCES bundle.cpp capture.cpp client_end.cpp embedded.cpp fixture_files.cpp frames.cpp
    transcript.cpp
  LINK posewire::client posewire::server posewire_json)
target_compile_options(posewire_compat_readers PRIVATE -O0)

posewire_test(compat SOURCES compat_test.cpp LINK posewire_compat_readers)

posewire_program(make_fixtures
  SOURCES make/assets.cpp make/connections.cpp make/main.cpp make/streams.cpp
  LINK posewire_compat_readers posewire_formats posewire_sim_link posewire_test_support)
target_compile_options(make_fixtures PRIVATE -O0)
set_target_properties(make_fixtures PROPERTIES EXCLUDE_FROM_ALL ON)
