find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED GLOBAL)
pkg_check_modules(sodium REQUIRED IMPORTED_TARGET GLOBAL libsodium)

posewire_library(net
  SOURCES
    acks.cpp
    address.cpp
    channel.cpp
    congestion.cpp
    connect_token.cpp
    datagram.cpp
    gate.cpp
    receive_stream.cpp
    repair.cpp
    sealed_packet.cpp
    secure_client.cpp
    secure_server.cpp
    send_budget.cpp
    send_stream.cpp
    sent_packets.cpp
    session.cpp
    ticks.cpp
    token.cpp
  LINK posewire_base posewire_proto PkgConfig::sodium)

posewire_library(udp SOURCES udp_socket.cpp LINK posewire_net Threads::Threads)
