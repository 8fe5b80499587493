#include "common/base/base64.h"

#include <gmock/gmock.h>

#include <array>

namespace posewire {
namespace {

using namespace std::string_view_literals;

TEST(Base64, GoesBothWays) {
  EXPECT_EQ(encode_base64(bytes_of("pose")), "cG9zZQ==");
  EXPECT_EQ(text_of(*decode_base64("cG9zZQ==\r\n")), "pose");
  EXPECT_EQ(text_of(*decode_base64("cG9z\n ZQ")), "pose");
  EXPECT_EQ(decode_base64("")->size(), 0);
}

TEST(Base64, SaysWhereTheDamageIs) {
  for (const std::string_view bad : {"cG9z*ZQ=="sv, "cG9z\0ZQ=="sv, "cG9z=ZQ=="sv}) {
    EXPECT_THAT(decode_base64(bad).error().message, testing::EndsWith("after 4 characters"));
  }
}

TEST(Base64, RefusesWhatDoesNotFit) {
  std::array<std::uint8_t, 3> out{};
  EXPECT_EQ(*decode_base64("cG8=", out), 2);
  EXPECT_FALSE(decode_base64("cG9zZQ==", out));
}

}  // namespace
}  // namespace posewire
