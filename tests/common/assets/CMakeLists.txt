posewire_test(assets
  SOURCES
    assets_test.cpp
  LINK posewire_assets)
