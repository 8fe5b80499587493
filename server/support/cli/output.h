// What commands print: results on standard output, everything else on standard error.
#pragma once

#include <posewire/result.h>

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace posewire::cli {

// To standard output, as it is. A failed write shows in flush_output, which cli::run calls.
void print(std::string_view text);
Status flush_output();

// One line to standard error, with control characters escaped.
void note(std::string_view line);

// Text as a CSV field: quoted where needed, and behind an apostrophe where a spreadsheet would
// otherwise run it as a formula.
std::string csv_text(std::string_view text);

// Columns lined up under their headings.
class Table {
 public:
  enum class Align : std::uint8_t { kLeft, kRight };
  struct Column {
    std::string heading;  // With no headings at all, there is no heading row.
    Align align = Align::kLeft;
  };

  explicit Table(std::vector<Column> columns);

  // Control characters are escaped, and missing cells are blank.
  void add_row(std::vector<std::string> cells);
  std::string text() const;

 private:
  std::vector<Column> columns_;
  std::vector<std::vector<std::string>> rows_;
};

}  // namespace posewire::cli
