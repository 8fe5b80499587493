#pragma once

#include <posewire/result.h>

#include <memory>
#include <optional>
#include <string_view>

#include "client_sdk/core/link/secure_connection.h"
#include "common/net/socket/udp_socket.h"

namespace posewire::view {

// A second connection that stands for the server. Nothing is added to its link, it evaluates the
// clips itself, and the rest comes at the finest tolerance. It is made of the SDK's own parts,
// since a game can neither choose the moment that is shown nor look into a clip.
class Witness {
 public:
  static Result<std::unique_ptr<Witness>> connect(ByteView token);

  Witness(net::SecureClient secure, net::UdpSocket socket);
  Witness(const Witness&) = delete;
  Witness& operator=(const Witness&) = delete;
  ~Witness() { link_.close(); }

  // `display` never goes back.
  void update(Instant now, RoomTime display);
  bool has_ended() const { return link_.connection().ended().has_value(); }
  // About what the server's clock reads now, once that is known.
  std::optional<double> server_time() const;
  // Null unless it is shown.
  sdk::RemoteCharacter* find(std::string_view name) const;

 private:
  net::UdpSocket socket_;
  sdk::Inbox inbox_;
  sdk::SecureConnection link_;
};

}  // namespace posewire::view
