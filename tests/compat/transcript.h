// What a version of the code makes of a fixture, as lines of words and numbers. A release's
// transcripts are stored beside its fixtures, so the wording of a line must never change.
#pragma once

#include <posewire/events.h>
#include <posewire/queries.h>
#include <posewire/types.h>

#include <string>

#include "tests/compat/fixture_files.h"

namespace posewire::compat {

// Numbers are rounded to six decimals, and a rotation has the sign that makes w positive.
std::string words(double number);
std::string words(const Transform& transform);
std::string words(const WorldTransform& transform);
std::string words(const Event& event);
std::string words(const TrackState& track);

void transcribe(std::string_view character, const Snapshot& snapshot, Lines& out);

// Describes the first line in which words differ, or numbers differ by more than `tolerance`.
// Empty if there is none.
std::string first_difference(const Lines& released, const Lines& today, double tolerance);

}  // namespace posewire::compat
