posewire_embed(beacon ${PROJECT_SOURCE_DIR}/examples/assets/beacon.mc3.xml)
posewire_embed(hero ${PROJECT_SOURCE_DIR}/examples/assets/hero.mc3.xml)

posewire_library(listener SOURCES listener.cpp LINK posewire_sim_link posewire_udp posewire_protocol)

posewire_library(bots
  SOURCES
    analog.cpp
    bot.cpp
    cast.cpp
    controller.cpp
    director.cpp
    event_ledger.cpp
    own_daemon.cpp
    pilot.cpp
    pose_check.cpp
    ramp.cpp
    report.cpp
    swarm.cpp
    tick_times.cpp
    truth.cpp
  LINK posewire_cli_output posewire_embedded_beacon posewire_embedded_hero posewire_http posewire_json
       posewire_listener posewire_sim)
