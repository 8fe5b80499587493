#include "client_sdk/platform/transport.h"
#include "common/base/error.h"

namespace posewire::sdk {

Result<std::unique_ptr<Transport>> Transport::open_sockets(
    std::span<const net::Address> /*servers*/) {
  return invalid("this build of the SDK has no sockets, so the option `send` must be set");
}

}  // namespace posewire::sdk
