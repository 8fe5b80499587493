#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <vector>

namespace posewire::daemon {

// A stand-in for the Agones sidecar, on loopback. Where the real one passes over a mistake, such as
// an unknown field, this one records a fault.
class Sidecar {
 public:
  struct Counter {
    std::int64_t count = 0;
    std::int64_t capacity = 0;
    bool operator==(const Counter&) const = default;
  };

  struct State {
    bool started = true;  // Until it has, every call fails.
    std::string state = "Scheduled";
    std::uint16_t public_port = 0;  // Zero leaves the record without an address.
    std::map<std::string, std::string> annotations;
    std::map<std::string, std::string> labels;
    std::string address = "127.0.0.1";
    std::string addresses = "[]";  // As JSON.
    std::map<std::string, Counter> counters{{"rooms", {0, 1000}}, {"players", {0, 1000}}};

    std::map<std::string, int> calls;  // By "METHOD /path".
    std::vector<std::string> faults;
  };

  Sidecar();
  ~Sidecar();

  std::uint16_t port() const;
  State state() const;
  int calls(const std::string& route) const { return state().calls[route]; }
  void change(const std::function<void(State&)>& edit);
  void allocate(const std::string& room);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace posewire::daemon
