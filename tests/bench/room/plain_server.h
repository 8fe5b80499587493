#pragma once

#include "tests/support/loopback_room.h"

namespace posewire::test {

enum class Encoding : std::uint8_t { kForEachViewer, kOnce };

// The yardstick: the glm reference once for each character that someone is due, and smallest-three.
// Its room, interest, records, packets and encryption are the product's own.
MakeServer plain_server(Encoding encoding);

}  // namespace posewire::test
