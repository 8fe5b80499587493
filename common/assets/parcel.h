// A file together with those that it names, so that a server can import it with no disk.
#pragma once

#include <posewire/result.h>

#include <map>
#include <string>

#include "common/base/bytes.h"

namespace posewire::wire {

struct Parcel {
  Bytes main;
  std::map<std::string, Bytes> others;  // By their paths from its folder, in normal, generic form.
};

bool is_parcel(ByteView bytes);
Bytes encode_parcel(const Parcel& parcel);
Result<Parcel> decode_parcel(ByteView bytes);

}  // namespace posewire::wire
