#pragma once

#include <posewire/commands.h>

#include <deque>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "common/base/bytes.h"
#include "common/base/time.h"

namespace posewire::room {

// A result without the outcomes that only say "done", which are most.
struct CompactResult {
  CompactResult() = default;
  explicit CompactResult(const BatchResult& result);
  BatchResult expand() const;

  Tick tick = 0;
  std::size_t commands = 0;
  std::vector<std::pair<std::uint32_t, Outcome>> notable;  // Refusals and hits, by index.
};

// What the latest batches that had keys were answered.
class BatchLog {
 public:
  CompactResult* find(std::string_view key);  // Null if there is none.
  // Does nothing if the key is known. It may forget the oldest.
  void add(const std::string& key, CompactResult result = {});

  // The content of a Recall. Empty if the log is.
  Bytes save() const;
  Status recall(ByteView saved);

 private:
  std::map<std::string, CompactResult, std::less<>> answers_;
  std::deque<std::string> order_;
};

}  // namespace posewire::room
