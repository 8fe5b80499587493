#include "server/support/cli/options.h"

#include <charconv>
#include <cmath>

#include "common/base/text.h"

namespace posewire::cli {
namespace {

template <typename Number>
bool read_number(std::string_view text, Number& value) {
  text.remove_prefix(std::min(text.find_first_not_of(' '), text.size()));
  text = text.substr(0, text.find_last_not_of(' ') + 1);
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && end == text.data() + text.size();
}

// Like a validator, it returns the fault or nothing.
std::string check_range(double value, Range range) {
  if (value < range.least)
    return fmt::format("{} is below the least allowed, {}", value, range.least);
  if (value > range.most) return fmt::format("{} is above the most allowed, {}", value, range.most);
  return {};
}

}  // namespace

CLI::Validator finite_number(Range range) {
  return CLI::Validator().operation([range](std::string& text) {
    double value = 0;
    if (!read_number(text, value) || !std::isfinite(value)) {
      const bool comma = text.find(',') != std::string::npos;
      return quote(text) + " is not a finite number" +
             (comma ? "; write decimals with a point" : "");
    }
    text = fmt::format("{:a}", value);  // Exact, since CLI11 rounds a decimal twice.
    return check_range(value, range);
  });
}

CLI::Validator whole_number(Range range) {
  return CLI::Validator().operation([range](std::string& text) {
    std::int64_t value = 0;
    if (!read_number(text, value)) return quote(text) + " is not a whole number";
    text = std::to_string(value);
    return check_range(static_cast<double>(value), range);
  });
}

CLI::Validator one_of(std::vector<std::string> choices) {
  return CLI::Validator().operation([known = std::move(choices)](const std::string& text) {
    if (std::ranges::count(known, text) > 0) return std::string();
    return fmt::format("{} is not one of {}", quote(text), fmt::join(known, ", "));
  });
}

CLI::Validator true_or_false() {
  return CLI::Validator().operation([](const std::string& text) {
    const bool known = text == "true" || text == "false" || text == "1" || text == "0";
    return known ? "" : quote(text) + " is not true or false";
  });
}

CLI::Validator nonempty_path() {
  return CLI::Validator().operation(
      [](const std::string& text) { return text.empty() ? "the path is empty" : ""; });
}

CLI::Option* add_text(CLI::App& app, const std::string& name, std::optional<std::string>& variable,
                      const std::string& help) {
  return app.add_option_function<std::string>(
      name, [&variable](const std::string& text) { variable = text; }, help);
}

}  // namespace posewire::cli
