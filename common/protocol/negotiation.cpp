#include "common/protocol/negotiation.h"

#include <algorithm>

#include "common/base/error.h"

namespace posewire::wire {

Hello make_hello(const Abilities& client, const Preferences& preferences) {
  Hello hello{.tables_hash = content_hash(client.codecs.front()->tables()),
              .preferences = preferences,
              .capabilities = client.capabilities};
  for (const codec::PoseCodec* codec : client.codecs) hello.codecs.push_back(codec->id());
  return hello;
}

Result<Agreement> answer_hello(const Abilities& server, const Hello& hello) {
  const auto best =
      std::ranges::find_first_of(server.codecs, hello.codecs, {}, &codec::PoseCodec::id);
  if (hello.protocol < kProtocolVersion || best == server.codecs.end()) {
    return invalid("the client is too old: this server needs protocol {} and codec {}",
                   kProtocolVersion, server.codecs.back()->id());
  }
  return Agreement{*best, server.capabilities & hello.capabilities};
}

Result<Agreement> accept_welcome(const Abilities& client, const Welcome& welcome) {
  const auto chosen = std::ranges::find(client.codecs, welcome.codec, &codec::PoseCodec::id);
  if (welcome.protocol != kProtocolVersion || chosen == client.codecs.end()) {
    return invalid("it chose protocol {} and codec {}, which were not offered", welcome.protocol,
                   welcome.codec);
  }
  if (const Capabilities others = welcome.capabilities & ~client.capabilities; others != 0)
    return invalid("it chose capabilities {:#x}, which were not offered", others);
  return Agreement{*chosen, welcome.capabilities};
}

}  // namespace posewire::wire
