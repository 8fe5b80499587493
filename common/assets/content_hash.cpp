#include "common/assets/content_hash.h"

#include <sodium/crypto_generichash_blake2b.h>
#include <sodium/utils.h>

namespace posewire::wire {

ContentHash content_hash(ByteView bytes) {
  ContentHash hash{};
  crypto_generichash_blake2b(hash.data(), hash.size(), bytes.data(), bytes.size(), nullptr, 0);
  return hash;
}

std::string to_hex(ByteView bytes) {
  std::string hex(2 * bytes.size(), '0');
  sodium_bin2hex(hex.data(), hex.size() + 1, bytes.data(), bytes.size());
  return hex;
}

}  // namespace posewire::wire
