#pragma once

#include "tests/support/loopback_room.h"

namespace posewire::test {

enum class Encoding : std::uint8_t { kForEachViewer, kOnce };
enum class Sending : std::uint8_t { kEachDatagram, kBatches };

// The yardstick: the glm reference once for each character that someone is due, and smallest-three.
// Its room, interest, records, packets and encryption are the product's own.
MakeServer plain_server(Encoding encoding, Sending sending = Sending::kEachDatagram);

}  // namespace posewire::test
