posewire_test(net
  SOURCES
    allocations.cpp
    channel_test.cpp
    lossy_link_test.cpp
    secure_test.cpp
    token_test.cpp
  LINK posewire_net posewire_sim_link posewire_udp)
