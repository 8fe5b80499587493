// usage: follow_crowd SERVER joints|hybrid
// Follows a room through the C library, until the characters that it saw have all left. It prints
// "connected", each event, and now and then a joint, with tabs between the words.
//
// It runs in a folder that check.py has prepared, whose names need UTF-8. All of it is on a thread
// that ends before the program does, as a game's network thread would.
#include <posewire.h>

#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <span>
#include <string>
#include <thread>
#include <vector>

namespace {

constexpr const char* kKeyFile = "klucz żółwia";
constexpr const char* kCacheFolder = "кэш/动画";
constexpr const char* kAssetFile = "φάρος.mc3.xml";

void check(pw_status status) {
  if (status == PW_OK) return;
  std::fprintf(stderr, "follow_crowd: %s\n", pw_last_error());
  std::_Exit(1);
}

template <typename Element, typename Function, typename... Arguments>
std::vector<Element> all(Function function, Arguments... arguments) {
  std::uint32_t count = 0;
  function(arguments..., nullptr, 0, &count);
  std::vector<Element> elements(count);
  check(function(arguments..., elements.data(), count, &count));
  return elements;
}

pw_client* join(const char* server, const std::string& mode) {
  std::array<std::uint8_t, PW_KEY_BYTES> key{};
  check(pw_key_read_file(kKeyFile, key.data()));
  pw_token_request request;
  check(pw_token_request_init(&request, sizeof request));
  request.server = server;
  request.room = "default";
  request.name = mode.c_str();
  request.role = PW_ROLE_CONTROLLER;
  request.timeout = 60;
  std::array<std::uint8_t, PW_TOKEN_BYTES> token{};
  check(pw_token_issue(key.data(), &request, token.data()));

  pw_client_options options;
  check(pw_client_options_init(&options, sizeof options));
  options.mode = mode == "hybrid" ? PW_MODE_HYBRID : PW_MODE_JOINTS;
  options.cache_folder = kCacheFolder;
  pw_client* client = nullptr;
  check(pw_client_create(token.data(), PW_TOKEN_BYTES, &options, &client));
  return client;
}

void next_frame(pw_client* client) {
  std::fflush(stdout);
  std::this_thread::sleep_for(std::chrono::milliseconds(16));
  pw_client_info info;
  check(pw_client_update(client));
  check(pw_client_get_info(client, &info, sizeof info));
  if (info.state != PW_STATE_CLOSED) return;
  std::fprintf(stderr, "follow_crowd: closed: %s\n", info.close_reason);
  std::_Exit(1);
}

void upload(pw_client* client) {
  pw_load load;
  check(pw_load_init(&load, sizeof load));
  load.path = kAssetFile;
  check(pw_client_send(client, &load.command, nullptr));
  std::vector<pw_reply> replies;
  for (; replies.empty(); replies = all<pw_reply>(pw_client_get_replies, client))
    next_frame(client);
  std::printf("connected\t%s\n", replies[0].reason);
}

void print_a_joint(pw_client* client, pw_character character, std::size_t choice) {
  pw_character_info info;
  check(pw_character_get_info(client, character, &info, sizeof info));
  if (info.starved != 0) return;
  const auto joints = all<pw_joint>(pw_character_get_joints, client, character);
  const auto pose = all<pw_world_transform>(pw_character_get_world_pose, client, character);
  const auto [x, y, z] = pose[choice % pose.size()].position;
  std::printf("joint\t%.9f\t%s\t%s\t%.6f\t%.6f\t%.6f\n", info.time, info.name,
              joints[choice % pose.size()].name, x, y, z);
}

void follow(const char* server, const char* mode) {
  pw_client* client = join(server, mode);
  upload(client);
  for (std::size_t frame = 0, shown = 0;; ++frame) {
    next_frame(client);
    for (const pw_event& event : all<pw_event>(pw_client_get_events, client)) {
      std::printf("event\t%.9f\t%s\t%d\t%s\t%s\n", event.time, event.character, event.kind,
                  event.track, event.name);
    }
    const auto characters = all<pw_character>(pw_client_get_characters, client);
    if (characters.empty() && shown > 0) break;
    if (characters.empty() || frame % 4 != 0) continue;
    print_a_joint(client, characters[shown % characters.size()], shown * 7);
    ++shown;
  }
  check(pw_client_destroy(client));
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 3) return 2;
  std::thread(follow, argv[1], argv[2]).join();
}
