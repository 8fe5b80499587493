// The daemon's log. Only log.cpp sees spdlog.
#pragma once

#include <cstdint>
#include <cstdio>
#include <initializer_list>
#include <memory>
#include <string>
#include <string_view>

namespace posewire::daemon {

enum class LogLevel : std::uint8_t { kDebug, kInfo, kWarning, kError };
enum class LogFormat : std::uint8_t { kText, kJson };

// Whatever varies goes in a field, where it is escaped. Messages are constants.
struct LogField {
  LogField(std::string_view name, std::string_view text) : key(name), value(text) {}
  LogField(std::string_view name, double number);

  std::string_view key;
  std::string value;
  bool is_number = false;
};

// Thread-safe. A thread of its own does the writing, so a blocked reader costs lines, never ticks.
class Log {
 public:
  using Fields = std::initializer_list<LogField>;

  Log(LogLevel least, LogFormat format, std::FILE* file = stderr);
  ~Log();

  void info(std::string_view message, Fields fields = {}) {
    write(LogLevel::kInfo, message, fields);
  }
  void warn(std::string_view message, Fields fields = {}) {
    write(LogLevel::kWarning, message, fields);
  }
  void write(LogLevel level, std::string_view message, Fields fields);

  // For what a peer can cause. Each message gets a few lines a second, and the next one to be
  // written counts those that were left out.
  void limited(LogLevel level, std::string_view message, Fields fields);

 private:
  class Impl;
  std::unique_ptr<Impl> impl_;
};

}  // namespace posewire::daemon
