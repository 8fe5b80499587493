// The search for the largest crowd that a daemon holds.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "tools/bots/report.h"
#include "tools/bots/settings.h"

namespace posewire::bots {

// Doubles the crowd until it is not held, then halves the gap until that is within an eighth.
// Clients and characters keep their ratio.
class Ramp {
 public:
  struct Step {
    Report report;
    std::string fault;  // Empty if the crowd was held.
  };

  explicit Ramp(Settings first) : first_(std::move(first)) {}

  // The run to make next, or nothing once the search is over.
  std::optional<Settings> next() const;
  // Takes the report of that run, or the error that ended it.
  const Step& record(const Result<Report>& report);

  const Step* largest_held() const;
  std::string as_table() const;
  std::string as_json() const;

 private:
  Settings scaled_to(std::size_t characters) const;

  Settings first_;
  std::vector<Step> steps_;
  std::size_t held_ = 0;  // These two count characters.
  std::optional<std::size_t> not_held_;
};

}  // namespace posewire::bots
