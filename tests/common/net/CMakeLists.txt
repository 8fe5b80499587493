posewire_test(net
  SOURCES
    channel_test.cpp
    lossy_link_test.cpp
    parity_test.cpp
    secure_test.cpp
    token_test.cpp
  LINK posewire_files posewire_net posewire_sim_link posewire_test_allocations posewire_udp)
