#include "server/support/cli/output.h"

#include <algorithm>
#include <cstdio>
#include <utility>

#include "common/base/text.h"

namespace posewire::cli {
namespace {

std::size_t width_of(std::string_view text) {
  const auto starts_character = [](char byte) { return (byte & 0xC0) != 0x80; };
  return static_cast<std::size_t>(std::ranges::count_if(text, starts_character));
}

}  // namespace

void print(std::string_view text) {
  if (!text.empty()) std::fwrite(text.data(), text.size(), 1, stdout);
}

Status flush_output() {
  if (std::fflush(stdout) == 0 && std::ferror(stdout) == 0) return {};
  return Error{ErrorCode::kUnavailable, "cannot write to standard output"};
}

void note(std::string_view line) {
  std::fputs((printable(line) + "\n").c_str(), stderr);
}

std::string csv_text(std::string_view text) {
  const bool formula = text.find_first_of("=+-@\t\r") == 0;
  const bool quoted = text.find_first_of(",\"\r\n") != std::string_view::npos;
  std::string field = quoted ? "\"" : "";
  if (formula) field += '\'';
  for (const char letter : text) field.append(letter == '"' ? 2 : 1, letter);
  if (quoted) field += '"';
  return field;
}

Table::Table(std::vector<Column> columns) : columns_(std::move(columns)) {
  std::vector<std::string> headings(columns_.size());
  std::ranges::transform(columns_, headings.begin(), &Column::heading);
  if (!std::ranges::all_of(headings, &std::string::empty)) add_row(std::move(headings));
}

void Table::add_row(std::vector<std::string> cells) {
  cells.resize(columns_.size());
  for (std::string& cell : cells) cell = printable(cell);
  rows_.push_back(std::move(cells));
}

std::string Table::text() const {
  std::vector<std::size_t> widths(columns_.size());
  for (const std::vector<std::string>& row : rows_) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      widths[column] = std::max(widths[column], width_of(row[column]));
    }
  }
  std::string lines;
  for (const std::vector<std::string>& row : rows_) {
    for (std::size_t column = 0; column < row.size(); ++column) {
      const std::size_t spare = widths[column] - width_of(row[column]);
      const std::size_t before = columns_[column].align == Align::kRight ? spare : 0;
      lines.append(before, ' ').append(row[column]).append(spare - before + 2, ' ');
    }
    lines.erase(lines.find_last_not_of(' ') + 1);
    lines += '\n';
  }
  return lines;
}

}  // namespace posewire::cli
