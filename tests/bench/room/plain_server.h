#pragma once

#include "tests/support/loopback_room.h"

namespace posewire::test {

// The yardstick: the glm reference once for each character that someone is due, and smallest-three
// for each viewer. Its room, interest, records, packets and encryption are the product's own.
std::unique_ptr<ServerUnderLoad> plain_server(host::SecureHost::Setup setup,
                                              net::DatagramSink& sink);

}  // namespace posewire::test
