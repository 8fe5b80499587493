posewire_library(net
  SOURCES
    channel/acks.cpp
    channel/channel.cpp
    channel/congestion.cpp
    channel/parity.cpp
    channel/path_mtu.cpp
    channel/receive_stream.cpp
    channel/repair.cpp
    channel/send_budget.cpp
    channel/send_stream.cpp
    channel/sent_packets.cpp
    channel/ticks.cpp
    secure/connect_token.cpp
    secure/gate.cpp
    secure/sealed_packet.cpp
    secure/secure_client.cpp
    secure/secure_server.cpp
    secure/session.cpp
    secure/token.cpp
    socket/address.cpp
    socket/datagram.cpp
  LINK posewire_base posewire_proto posewire::sodium)
if(WIN32)
  target_link_libraries(posewire_net PRIVATE ws2_32)
  # Windows' headers define macros with everyday names.
  set_source_files_properties(socket/address.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
endif()

if(POSEWIRE_SOCKETS)
  posewire_library(udp SOURCES socket/udp_socket.cpp LINK posewire_net Threads::Threads)
  target_link_libraries(posewire_udp PRIVATE posewire::asio)
  if(CMAKE_SYSTEM_NAME MATCHES "Linux|Android")
    target_sources(posewire_udp PRIVATE socket/linux_udp.cpp)
  endif()
endif()
