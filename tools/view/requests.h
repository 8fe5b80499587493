// What the page asks for. Everything is in the query string, which must be well formed, so no body
// is ever read.
#pragma once

#include <string>
#include <string_view>

#include "server/support/http/http.h"
#include "tools/view/source.h"

namespace posewire::view {

// Empty if it is absent.
std::string parameter(const daemon::HttpRequest& request, const std::string& name);

Result<Query> read_query(const daemon::HttpRequest& request);
// These fail with kNotFound if the path names no such thing.
Result<Wanted> read_wanted(std::string_view path, const daemon::HttpRequest& request);
Result<Action> read_action(std::string_view path, const daemon::HttpRequest& request);

}  // namespace posewire::view
