find_package(PkgConfig REQUIRED)
pkg_check_modules(compressors REQUIRED IMPORTED_TARGET liblz4 libzstd)

posewire_test(roblox
  SOURCES corpus_test.cpp fixtures.cpp models_test.cpp modules_test.cpp refusals_test.cpp
  LINK posewire_formats PkgConfig::compressors)
