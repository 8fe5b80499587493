// Something read from files, which is read again whenever one of them is saved.
#pragma once

#include <filesystem>
#include <functional>
#include <future>
#include <map>
#include <optional>
#include <utility>

#include "common/base/time.h"
#include "server/content/formats/provenance.h"

namespace posewire::view {

// Tells when files need reading. A missing one is watched too, so its return is a change.
class FileStamps {
 public:
  static constexpr Duration kInterval = std::chrono::milliseconds(150);

  // A save counts once it has stood from one call to the next, and so is most likely whole.
  bool have_changed();

  // Call these two around a reading. One that failed may not have got to every file.
  void begin_reading();
  void end_reading(const std::set<std::filesystem::path>& files, bool is_complete);

 private:
  using Stamp = std::pair<std::filesystem::file_time_type, std::uintmax_t>;
  using Stamps = std::map<std::filesystem::path, Stamp>;

  static Stamp stamp_of(const std::filesystem::path& file);

  Stamps seen_;
  Stamps read_;
  std::filesystem::file_time_type began_at_;
};

template <typename Content>
class Watched {
 public:
  // It lists the files that it reads. It is called on other threads, one at a time.
  using Read = std::function<Result<Content>(formats::Provenance&)>;

  static Result<Watched> open(Read read) {
    FileStamps stamps;
    stamps.begin_reading();
    Reading first = run(read);
    if (!first.content) return first.content.error();
    stamps.end_reading(first.provenance.files, true);
    return Watched(std::move(read), std::move(stamps), *std::move(first.content));
  }

  // The last that could be read.
  const Content& content() const { return content_; }
  // Why the latest save could not be.
  const std::optional<Error>& failure() const { return failure_; }
  std::uint64_t reloads() const { return reloads_; }

  // Gives whether the content was replaced.
  bool update(Instant now) {
    if (reading_.valid())
      return reading_.wait_for(Duration(0)) == std::future_status::ready && take(reading_.get());
    if (now < next_look_) return false;
    next_look_ = now + FileStamps::kInterval;
    if (!stamps_.have_changed()) return false;
    stamps_.begin_reading();
    reading_ = std::async(std::launch::async, run, read_);
    return false;
  }

 private:
  struct Reading {
    Result<Content> content;
    formats::Provenance provenance;
  };

  Watched(Read read, FileStamps stamps, Content content)
      : read_(std::move(read)), stamps_(std::move(stamps)), content_(std::move(content)) {}

  static Reading run(const Read& read) {
    formats::Provenance provenance;
    Result<Content> content = read(provenance);
    return {std::move(content), std::move(provenance)};
  }

  bool take(Reading reading) {
    stamps_.end_reading(reading.provenance.files, static_cast<bool>(reading.content));
    if (!reading.content) {
      failure_ = reading.content.error();
      return false;
    }
    content_ = *std::move(reading.content);
    failure_.reset();
    ++reloads_;
    return true;
  }

  Read read_;
  FileStamps stamps_;
  Content content_;
  std::optional<Error> failure_;
  std::uint64_t reloads_ = 0;
  Instant next_look_;
  std::future<Reading> reading_;
};

}  // namespace posewire::view
