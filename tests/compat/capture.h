// A connection above the secure layer, kept as all that was done to each of its ends. Either end
// can then be run again by itself, and hears what the other said at the time.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "server/host/room_host.h"
#include "tests/compat/client_end.h"

namespace posewire::compat {

Batch batch_of(const Step& step);

// Each end ignores the other's steps, and throws if one of its own fails.
class ServerEnd : private host::Connections {
 public:
  // `bundle` is what the step "load" loads.
  ServerEnd(Bytes bundle, SendPayload send);

  void run(const Step& step);
  // Events, poses, and at the close how much of what the client sent was taken and refused.
  const Lines& transcript() const { return transcript_; }

 private:
  std::size_t send(net::ConnectionId connection, ByteView payload, Instant now) override;
  void close(net::ConnectionId connection, const Error& reason) override;
  void submit(Batch batch);

  Bytes bundle_;
  SendPayload send_;
  host::RoomHost host_;
  Lines transcript_;
};

}  // namespace posewire::compat
