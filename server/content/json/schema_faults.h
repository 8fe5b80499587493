#pragma once

#include <google/protobuf/descriptor.h>
#include <posewire/result.h>

#include <nlohmann/json_fwd.hpp>

namespace posewire::json {

// Says in our own words, with its place and the nearest name, why protobuf would not read some JSON
// as a message. It only explains: it lets pass whatever protobuf might.
Status find_fault(const nlohmann::json& value, const google::protobuf::Descriptor& message);

}  // namespace posewire::json
