// Poses and events, as `simulate` prints them and the admin port gives them.
#pragma once

#include <posewire/queries.h>

#include "server/content/json/dump.h"

namespace posewire::json {

// To a ten-millionth, which is under a float's precision at a metre, and keeps the lines short.
double rounded(double value);

// These add members to an object: `joints`, `properties` and `tracks`; and all but the event's
// time.
void add_pose(const Snapshot& snapshot, Json& out);
void add_event(const Event& event, Json& out);

}  // namespace posewire::json
