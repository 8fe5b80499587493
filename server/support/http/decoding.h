// Undoes a request's percent-encoding and compression.
#pragma once

#include "server/support/http/http.h"

namespace posewire::daemon {

Result<std::vector<std::string>> decode_path(std::string_view target);
Result<HttpQuery> decode_query(std::string_view target);

// By a Content-Encoding of gzip, deflate or br. Any other leaves the body as it is.
Result<std::string> decompress(std::string body, std::string_view encoding, std::size_t most_bytes);

Error body_too_large(std::size_t most_bytes);
Error body_malformed();

}  // namespace posewire::daemon
