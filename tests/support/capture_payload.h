#pragma once

namespace posewire::test {

struct PayloadPerFrame {
  double all = 0;    // Whole datagrams, with encryption, acknowledgements and framing.
  double coded = 0;  // The codec's own bytes.
};

// What one viewer is sent over 20 s, at a round trip of 100 ms, of 32 characters that loop the
// corpus's motion-capture takes.
PayloadPerFrame capture_payload(double tolerance);

}  // namespace posewire::test
