#pragma once

#include <mutex>
#include <string>
#include <string_view>

#include "server/support/http/http.h"
#include "tools/view/source.h"

namespace posewire::view {

// The page and the routes that it calls. Any thread may use it.
//
// Loopback is open to every user of the machine, and to any web page that its browser shows. So a
// request must carry the secret, name loopback as its host, and come from no other origin.
class Site {
 public:
  // `source` and `page` must outlive it.
  Site(Source& source, std::string_view page);

  // The address to open, with the secret.
  std::string url(const net::Address& local) const;

  daemon::HttpResponse answer(const daemon::HttpRequest& request);
  // As those of a Source.
  Duration update();
  bool tidy_up();

 private:
  Status admit(const daemon::HttpRequest& request) const;
  daemon::HttpResponse route(const daemon::HttpRequest& request);
  daemon::HttpResponse frame(const daemon::HttpRequest& request);
  daemon::HttpResponse fetch(const Wanted& wanted);
  daemon::HttpResponse act(const Action& action);

  std::string secret_;
  std::string_view page_;
  std::mutex mutex_;
  Source* source_;
};

}  // namespace posewire::view
