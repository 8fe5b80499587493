#pragma once

#include <posewire/result.h>

#include <memory>
#include <string>

struct ssl_ctx_st;  // NOLINT(readability-identifier-naming): OpenSSL's SSL_CTX.

namespace posewire::daemon {

// What the server's side of TLS needs. Null stands for no TLS.
using Certificate = std::shared_ptr<ssl_ctx_st>;

// Both files are PEM. The first holds the server's certificate, and then those that vouch for it.
Result<Certificate> read_certificate(const std::string& chain_file, const std::string& key_file);

}  // namespace posewire::daemon
