// Handling of names and other text that users supply.
#pragma once

#include <posewire/result.h>

#include <span>
#include <string>
#include <string_view>

namespace posewire {

bool is_utf8(std::string_view text);

// The text with control characters and invalid UTF-8 escaped, so that it stays on one line.
std::string printable(std::string_view text);

// Printable, in single quotes, and cut short if long: for use inside a message.
std::string quote(std::string_view text);

// Refuses a name that is empty, too long or not UTF-8. `kind` is, say, "joint".
Status check_name(std::string_view kind, std::string_view name);

// Whether a name differs from a known one only as a slip of the fingers would: in its letter case,
// or by one letter added, dropped or swapped with the next. Digits and short names never count.
bool is_near_miss(std::string_view name, std::string_view known);

// "unknown clip 'Wlak'; did you mean 'Walk'?"
Error unknown_name(std::string_view kind, std::string_view name,
                   std::span<const std::string_view> known);

}  // namespace posewire
