// The C functions that send commands. Those that start one from its defaults are generated.
#include <utility>

#include "client_sdk/c/client.h"
#include "common/c/command_reader.h"

using namespace posewire;
using namespace posewire::c;

namespace {

pw_status play_unsent(pw_client* client, const pw_play* play, Status (Client::*act)(const Play&)) {
  if (play == nullptr) return null_argument("play");
  return with_client(client, [&] {
    CommandReader reader(client->axes);
    const Command converted = reader.command(&play->command);
    if (reader.status() != PW_OK) return reader.status();
    const auto* unsent = std::get_if<Play>(&converted);
    if (unsent == nullptr) return fail(PW_INVALID, "the command was not started by pw_play_init");
    return status_of((client->sdk.*act)(*unsent));
  });
}

}  // namespace

pw_status pw_batch_init(pw_batch* batch, uint32_t size) {
  return write_sized(pw_batch{.struct_size = size}, batch, size);
}

pw_status pw_client_send(pw_client* client, const pw_command* command, uint64_t* id) {
  return with_client(client, [&] {
    CommandReader reader(client->axes);
    Command converted = reader.command(command);
    if (reader.status() != PW_OK) return reader.status();
    return report(client->sdk.send(std::move(converted)), id);
  });
}

pw_status pw_client_send_batch(pw_client* client, const pw_batch* batch, uint64_t* first_id) {
  return with_client(client, [&] {
    CommandReader reader(client->axes);
    Batch converted = reader.batch(batch);
    if (reader.status() != PW_OK) return reader.status();
    return report(client->sdk.send(std::move(converted)), first_id);
  });
}

pw_status pw_client_play_local(pw_client* client, const pw_play* play) {
  return play_unsent(client, play, &Client::play_local);
}

pw_status pw_client_predict(pw_client* client, const pw_play* play) {
  return play_unsent(client, play, &Client::predict);
}

pw_status pw_client_set_local_root(pw_client* client, const char* character,
                                   const pw_world_transform* root) {
  return with_client(client, [&] {
    std::optional<WorldTransform> converted;
    if (root != nullptr)
      converted = {client->axes.in(root->position), client->axes.in(root->rotation)};
    return status_of(client->sdk.set_local_root(text_in(character), converted));
  });
}

pw_status pw_client_stream_pose(pw_client* client, const char* character,
                                const pw_joint_pose* joints, uint32_t joint_count) {
  return with_client(client, [&] {
    CommandReader reader(client->axes);
    const auto poses = reader.joint_poses(joints, joint_count, client->live_joints);
    if (reader.status() != PW_OK) return reader.status();
    return status_of(client->sdk.stream_pose(text_in(character), poses));
  });
}
