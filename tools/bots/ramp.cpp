#include "tools/bots/ramp.h"

#include <algorithm>

#include "common/base/error.h"
#include "server/content/json/dump.h"
#include "server/support/cli/output.h"

namespace posewire::bots {
namespace {

std::string fault_of(const Report& report, double max_error) {
  if (!report.tick) return "the daemon reported no ticks";
  if (report.tick->p99 * report.tick_rate > 1) return "the daemon's ticks ran over";
  const Status correct = verdict(report, max_error);
  if (correct) return {};
  const bool bots_kept_up = static_cast<double>(report.frames) >= report.seconds * report.tick_rate;
  return bots_kept_up ? correct.error().message : "bots itself fell behind";
}

}  // namespace

Settings Ramp::scaled_to(std::size_t characters) const {
  Settings settings = first_;
  settings.characters = characters;
  settings.clients = std::max<std::size_t>(1, characters * first_.clients / first_.characters);
  return settings;
}

std::optional<Settings> Ramp::next() const {
  if (steps_.empty()) return first_;
  const std::size_t most = std::min(Settings::kMostCharacters,
                                    Settings::kMostClients * first_.characters / first_.clients);
  if (!not_held_ && held_ < most) return scaled_to(std::min(2 * held_, most));
  if (!not_held_ || *not_held_ - held_ <= std::max<std::size_t>(1, held_ / 8)) return std::nullopt;
  return scaled_to((held_ + *not_held_) / 2);
}

const Ramp::Step& Ramp::record(const Result<Report>& report) {
  const Settings tried = next().value();
  const Step& step =
      steps_.emplace_back(report ? Step{*report, fault_of(*report, first_.max_error)}
                                 : Step{{.clients = tried.clients, .characters = tried.characters},
                                        report.error().message});
  if (step.fault.empty()) {
    held_ = tried.characters;
  } else {
    not_held_ = tried.characters;
  }
  return step;
}

const Ramp::Step* Ramp::largest_held() const {
  const auto found =
      std::ranges::find(steps_, held_, [](const Step& step) { return step.report.characters; });
  return found == steps_.end() ? nullptr : &*found;
}

std::string Ramp::as_table() const {
  constexpr auto kRight = cli::Table::Align::kRight;
  cli::Table table({{"characters", kRight},
                    {"clients", kRight},
                    {"decoding", kRight},
                    {"tick p50 ms", kRight},
                    {"tick p99 ms", kRight},
                    {"result"}});
  for (const auto& [report, fault] : steps_) {
    table.add_row({std::to_string(report.characters), std::to_string(report.clients),
                   std::to_string(report.decoding),
                   report.tick ? fmt::format("{:.1f}", report.tick->p50 * 1e3) : "",
                   report.tick ? fmt::format("{:.1f}", report.tick->p99 * 1e3) : "",
                   fault.empty() ? "held" : fault});
  }
  const Step* best = largest_held();
  if (best == nullptr) return table.text();
  return fmt::format(
      "{}\nThe largest crowd held was {} characters and {} clients. Poses and events were checked "
      "on {} of those; the others only acknowledged.\n",
      table.text(), best->report.characters, best->report.clients, best->report.decoding);
}

std::string Ramp::as_json() const {
  json::Json steps = json::Json::array();
  for (const auto& [report, fault] : steps_)
    steps.push_back({{"fault", fault}, {"report", bots::as_json(report)}});
  const Step* best = largest_held();
  return json::dump({{"characters", held_},
                     {"clients", best != nullptr ? best->report.clients : 0},
                     {"steps", std::move(steps)}});
}

}  // namespace posewire::bots
