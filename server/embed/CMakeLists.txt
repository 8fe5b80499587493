posewire_library(server SOURCES routes.cpp server.cpp LINK posewire_host posewire_recorder posewire_udp)
add_library(posewire::server ALIAS posewire_server)
