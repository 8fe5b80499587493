#include "server/daemon/log.h"

#include <spdlog/async_logger.h>
#include <spdlog/details/thread_pool.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <array>
#include <map>
#include <mutex>
#include <span>
#include <utility>
#include <vector>

#include "common/base/rate_limit.h"
#include "common/base/text.h"
#include "server/content/json/dump.h"

namespace posewire::daemon {
namespace {

constexpr std::size_t kQueuedLines = 1024;
constexpr double kLimitedLinesPerSecond = 10;

constexpr const char* kTextPattern = "%Y-%m-%dT%H:%M:%S.%eZ %l %v";
constexpr const char* kJsonPattern = R"({"time":"%Y-%m-%dT%H:%M:%S.%eZ","level":"%l",%v})";

std::string as_text(std::string_view message, std::span<const LogField> fields) {
  std::string line(message);
  for (const LogField& field : fields) {
    const std::string value = printable(field.value);
    const bool bare = !value.empty() && value.find_first_of(" \"=\\") == std::string::npos;
    line += fmt::format(" {}={}", field.key, bare ? value : json::dump(value));
  }
  return line;
}

std::string as_json_members(std::string_view message, std::span<const LogField> fields) {
  std::string line = R"("message":)" + json::dump(message);
  for (const LogField& field : fields) {
    line += fmt::format(R"(,"{}":{})", field.key,
                        field.is_number ? field.value : json::dump(field.value));
  }
  return line;
}

}  // namespace

LogField::LogField(std::string_view name, double number)
    : key(name), value(json::dump(number)), is_number(true) {}

class Log::Impl {
 public:
  Impl(LogLevel least, LogFormat format, std::FILE* file)
      : least_(least),
        format_(format),
        writer_(std::make_shared<spdlog::details::thread_pool>(kQueuedLines, 1)),
        logger_(std::make_shared<spdlog::async_logger>(
            "posewired", std::make_shared<Sink>(file), writer_,
            spdlog::async_overflow_policy::overrun_oldest)) {
    logger_->set_level(spdlog::level::debug);
    logger_->set_pattern(format == LogFormat::kJson ? kJsonPattern : kTextPattern,
                         spdlog::pattern_time_type::utc);
  }

  // The writer finishes its queue before anything that it uses is destroyed.
  ~Impl() { writer_.reset(); }

  void write(LogLevel level, std::string_view message, std::span<const LogField> fields) {
    constexpr std::array kLevels{spdlog::level::debug, spdlog::level::info, spdlog::level::warn,
                                 spdlog::level::err};
    if (level < least_) return;
    const std::string line =
        format_ == LogFormat::kJson ? as_json_members(message, fields) : as_text(message, fields);
    logger_->log(kLevels.at(static_cast<std::size_t>(level)), spdlog::string_view_t(line));
  }

  void limited(LogLevel level, std::string_view message, std::vector<LogField> fields) {
    {
      const std::scoped_lock lock(mutex_);
      Allowance& allowance = allowances_[std::string(message)];
      if (!allowance.lines.take(Instant::clock::now())) {
        ++allowance.left_out;
        return;
      }
      const double left_out = std::exchange(allowance.left_out, 0);
      if (left_out > 0) fields.emplace_back("left_out", left_out);
    }
    write(level, message, fields);
  }

 private:
  using Sink = spdlog::sinks::stdout_sink_base<spdlog::details::console_mutex>;

  struct Allowance {
    RateLimit lines{kLimitedLinesPerSecond};
    double left_out = 0;
  };

  LogLevel least_;
  LogFormat format_;
  std::shared_ptr<spdlog::details::thread_pool> writer_;
  std::shared_ptr<spdlog::async_logger> logger_;
  std::mutex mutex_;
  std::map<std::string, Allowance> allowances_;
};

Log::Log(LogLevel least, LogFormat format, std::FILE* file)
    : impl_(std::make_unique<Impl>(least, format, file)) {}

Log::~Log() = default;

void Log::write(LogLevel level, std::string_view message, Fields fields) {
  impl_->write(level, message, fields);
}

void Log::limited(LogLevel level, std::string_view message, Fields fields) {
  impl_->limited(level, message, fields);
}

}  // namespace posewire::daemon
