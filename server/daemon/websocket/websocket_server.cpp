// One thread does all the reading and writing. Rooms leave their datagrams in each peer's outbox,
// so no peer can make a room wait.
#include "server/daemon/websocket/websocket_server.h"

#include <sys/resource.h>

#include <boost/asio/io_context.hpp>
#include <map>
#include <shared_mutex>
#include <thread>

#include "common/base/error.h"
#include "server/daemon/websocket/peer.h"
#include "server/daemon/websocket/strangers.h"
#include "server/support/http/acceptor.h"

namespace posewire::daemon {
namespace {

constexpr Duration kTimeToStop = std::chrono::milliseconds(250);
constexpr Duration kAcceptRetry = std::chrono::milliseconds(10);
// For the admin port's connections, recordings and asset files.
constexpr rlim_t kReservedDescriptors = 512;

// Each peer takes a descriptor, and the usual soft limit would allow only some hundreds.
std::size_t claim_descriptors() {
  rlimit files{};
  ::getrlimit(RLIMIT_NOFILE, &files);
  const rlimit raised{files.rlim_max, files.rlim_max};
  if (::setrlimit(RLIMIT_NOFILE, &raised) == 0) files = raised;
  return files.rlim_cur - std::min(kReservedDescriptors, files.rlim_cur / 2);
}

class BeastWebSocketServer final : public WebSocketServer, private Peer::Host {
 public:
  explicit BeastWebSocketServer(Options options) : options_(std::move(options)) {
    address_ = listen_on(options_.local, acceptor_);
  }

  void start(Handler& handler) override {
    handler_ = &handler;
    thread_ = std::jthread([this](const std::stop_token& stop) { run(stop); });
  }

  void stop() override { thread_ = {}; }

  net::Address address() const override { return address_; }

  void send(const net::Address& to, ByteView datagram) override {
    const std::shared_lock lock(peers_mutex_);
    const auto peer = peers_.find(to.stream());
    if (peer != peers_.end()) peer->second->send(datagram);
  }

  void hang_up(const net::Address& peer) override {
    asio::post(context_, [this, stream = peer.stream()] {
      if (const auto found = peers_.find(stream); found != peers_.end())
        std::shared_ptr(found->second)->hang_up();
    });
  }

  void use_certificate(Certificate certificate) override {
    asio::post(context_, [this, next = std::move(certificate)] { options_.certificate = next; });
  }

 private:
  const Options& options() const override { return options_; }
  Handler& handler() override { return *handler_; }
  void admitted(const Peer& peer) override { strangers_.remove(peer.address()); }

  void closed(const Peer& peer) override {
    strangers_.remove(peer.address());
    const std::scoped_lock lock(peers_mutex_);
    peers_.erase(peer.address().stream());
  }

  void run(const std::stop_token& stop) {
    accept();
    const std::stop_callback on_stop(stop, [this] { context_.stop(); });
    context_.run();

    acceptor_.close();
    for (const auto& [stream, peer] : std::map(peers_)) peer->hang_up();
    context_.restart();
    context_.run_for(kTimeToStop);
    for (const auto& [stream, peer] : std::map(peers_)) peer->close();
    context_.restart();
    context_.run();
  }

  void accept() {
    acceptor_.async_accept([this](error_code error, tcp::socket socket) {
      if (!acceptor_.is_open()) return;
      if (!error) {
        welcome(std::move(socket));
        return accept();
      }
      retry_.expires_after(kAcceptRetry);  // Descriptors have run out, say.
      retry_.async_wait([this](error_code) { accept(); });
    });
  }

  void welcome(tcp::socket socket) {
    std::shared_ptr<Peer> peer;
    try {
      const net::Address address = address_of(socket.remote_endpoint()).on_stream(next_stream_++);
      peer = std::make_shared<Peer>(std::move(socket), address, static_cast<Peer::Host&>(*this));
    } catch (const std::exception&) {
      return;  // It has gone already.
    }
    {
      const std::scoped_lock lock(peers_mutex_);
      peers_.emplace(peer->address().stream(), peer);
    }
    strangers_.add(peer->address());
    peer->start();
    if (strangers_.size() > kMostStrangers) {
      make_room("too many peers have yet to show a token");
    } else if (peers_.size() > most_peers_) {
      make_room("the limit on open files is near");
    }
  }

  void make_room(std::string_view reason) {
    const std::shared_ptr<Peer> peer = peers_.at(strangers_.least_wanted());
    handler_->refused(peer->address(), reason);
    peer->close();
  }

  Options options_;
  Handler* handler_ = nullptr;
  std::size_t most_peers_ = claim_descriptors();
  asio::io_context context_{1};
  tcp::acceptor acceptor_{context_};
  asio::steady_timer retry_{context_};
  net::Address address_;

  // Only this server's thread changes them, and so it reads them with no lock.
  std::shared_mutex peers_mutex_;
  std::map<std::uint64_t, std::shared_ptr<Peer>> peers_;  // By stream.
  Strangers strangers_;
  std::uint64_t next_stream_ = 1;

  std::jthread thread_;
};

}  // namespace

Result<std::unique_ptr<WebSocketServer>> WebSocketServer::bind(Options options) {
  const net::Address local = options.local;
  try {
    return std::unique_ptr<WebSocketServer>(
        std::make_unique<BeastWebSocketServer>(std::move(options)));
  } catch (const boost::system::system_error& failure) {
    return make_error(ErrorCode::kUnavailable, "cannot listen on {}: {}", local.to_string(),
                      failure.code().message());
  }
}

}  // namespace posewire::daemon
