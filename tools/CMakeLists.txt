find_package(nlohmann_json REQUIRED)

add_subdirectory(bots)
add_subdirectory(simulate)
add_subdirectory(view)

posewire_program(posewire
  SOURCES
    asset_flags.cpp
    bots/bots.cpp
    convert.cpp
    inspect.cpp
    keygen.cpp
    main.cpp
    recordings.cpp
    sample.cpp
    simulate/simulate.cpp
    token.cpp
    view/read_preview.cpp
    view/view.cpp
  LINK
    nlohmann_json::nlohmann_json
    posewire_bots
    posewire_cli
    posewire_embedded_view_page
    posewire_recorder
    posewire_scenario
    posewire_udp
    posewire_view
    posewire_formats)

add_dependencies(posewire posewire-fbx)
install(TARGETS posewire)
if(PROJECT_IS_TOP_LEVEL)
  add_dependencies(programs posewire)
endif()
