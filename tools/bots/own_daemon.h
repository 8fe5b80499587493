#pragma once

#include <posewire/token.h>
#include <sys/types.h>

#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace posewire::bots {

// A posewired on loopback that ends with this object, or with this process however that ends.
class OwnDaemon {
 public:
  // Runs the one beside this program, or else on the PATH, and waits until it is ready. `config`
  // is TOML, and `arguments` come after those that set its addresses and key.
  static Result<std::unique_ptr<OwnDaemon>> start(const Key& key, std::string_view config,
                                                  const std::vector<std::string>& arguments);

  OwnDaemon() = default;
  ~OwnDaemon();
  OwnDaemon(const OwnDaemon&) = delete;
  OwnDaemon& operator=(const OwnDaemon&) = delete;

  const std::string& listen() const { return listen_; }
  const std::string& admin() const { return admin_; }

  // Fails if it has ended.
  Status check();

 private:
  Status spawn(std::vector<std::string> command_line);
  Status await_addresses();
  Error reap(int status);

  pid_t process_ = 0;  // 0 once it has ended.
  int output_ = -1;
  std::string listen_;
  std::string admin_;
};

}  // namespace posewire::bots
