#include "server/content/formats/diagnostics.h"

#include <algorithm>

#include "common/base/text.h"

namespace posewire::formats {

Place Place::line(std::size_t number) {
  return {std::to_string(number)};
}

Place Place::byte(std::size_t offset) {
  return {fmt::format("byte {}", offset)};
}

std::string describe(std::string_view file, const Place& place, std::string_view cause) {
  return printable(
      fmt::format("{}{}{}: {}", file, place.text.empty() ? "" : ":", place.text, cause));
}

void fail(const Place& place, const Error& error) {
  throw ImportFailure(place, error);
}

void Warnings::add_text(const Place& place, std::string cause) {
  if (const auto same = std::ranges::find(kept_, cause, &Warning::cause); same != kept_.end()) {
    ++same->repeats;
  } else if (kept_.size() < kMostKept) {
    kept_.push_back({place, std::move(cause)});
  } else {
    ++dropped_;
  }
}

std::vector<std::string> Warnings::lines(std::string_view file) const {
  std::vector<std::string> result;
  for (const Warning& warning : kept_) {
    result.push_back(describe(file, warning.place, warning.cause));
    if (warning.repeats > 0) result.back() += fmt::format(" ({} times)", warning.repeats + 1);
  }
  if (dropped_ > 0) result.push_back(describe(file, {}, fmt::format("{} more warnings", dropped_)));
  return result;
}

}  // namespace posewire::formats
