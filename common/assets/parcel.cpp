#include "common/assets/parcel.h"

#include <posewire/v1/assets.pb.h>

#include "common/assets/assets_message.h"
#include "common/base/error.h"

namespace posewire::wire {
namespace {

constexpr std::string_view kParcelMark = "PWPARCEL";

}  // namespace

bool is_parcel(ByteView bytes) {
  return text_of(bytes).starts_with(kParcelMark);
}

Bytes encode_parcel(const Parcel& parcel) {
  v1::Parcel message;
  message.mutable_main()->assign(text_of(parcel.main));
  for (const auto& [path, content] : parcel.others) {
    v1::Parcel::File& file = *message.add_others();
    file.set_path(path);
    file.mutable_content()->assign(text_of(content));
  }
  Bytes bytes = serialize_asset(message);
  bytes.insert(bytes.begin(), kParcelMark.begin(), kParcelMark.end());
  return bytes;
}

Result<Parcel> decode_parcel(ByteView bytes) {
  v1::Parcel message;
  const ByteView body = is_parcel(bytes) ? bytes.subspan(kParcelMark.size()) : ByteView();
  if (!message.ParseFromArray(body.data(), static_cast<int>(body.size())))
    return invalid("the upload is damaged");
  Parcel parcel{{message.main().begin(), message.main().end()}};
  for (const v1::Parcel::File& file : message.others())
    parcel.others[file.path()].assign(file.content().begin(), file.content().end());
  return parcel;
}

}  // namespace posewire::wire
