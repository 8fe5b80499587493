#include "server/daemon/websocket/certificate.h"

#include <openssl/err.h>
#include <openssl/ssl.h>

#include <system_error>

#include "common/base/error.h"
#include "common/base/text.h"

namespace posewire::daemon {
namespace {

// The first of OpenSSL's errors is the cause, and the rest are what it led to.
Error tls_failure(std::string_view file, std::string_view wanted) {
  const unsigned long code = ERR_get_error();
  ERR_clear_error();
  const char* reason = ERR_reason_error_string(code);
  std::string cause = reason != nullptr ? reason : "no reason was given";
  if (ERR_GET_LIB(code) == ERR_LIB_SYS)
    cause = std::generic_category().message(ERR_GET_REASON(code));
  return invalid("{}: cannot be used as {}: {}", printable(file), wanted, cause);
}

}  // namespace

Result<Certificate> read_certificate(const std::string& chain_file, const std::string& key_file) {
  Certificate context(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  SSL_CTX* const tls = context.get();
  if (tls == nullptr) return tls_failure(chain_file, "a certificate");
  SSL_CTX_set_min_proto_version(tls, TLS1_2_VERSION);
  SSL_CTX_set_options(tls, SSL_OP_NO_RENEGOTIATION);
  // Otherwise a peer with no token could leave a session behind.
  SSL_CTX_set_session_cache_mode(tls, SSL_SESS_CACHE_OFF);
  // Otherwise an encrypted key would wait for a password from the terminal.
  SSL_CTX_set_default_passwd_cb(tls, [](char*, int, int, void*) { return 0; });

  if (SSL_CTX_use_certificate_chain_file(tls, chain_file.c_str()) != 1) {
    return tls_failure(chain_file, "a certificate in PEM");
  }
  if (SSL_CTX_use_PrivateKey_file(tls, key_file.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(tls) != 1) {
    return tls_failure(key_file, "the certificate's key, in PEM with no password");
  }
  return context;
}

}  // namespace posewire::daemon
