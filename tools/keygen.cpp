#include <posewire/token.h>

#include <filesystem>

#include "tools/commands.h"

namespace posewire::tools {
namespace {

class Keygen final : public cli::Command {
 public:
  void declare(CLI::App& app) override {
    app.name("keygen")->description("Make the secret key that servers and token issuers share");
    cli::add_path(app, "-o,--output", file_,
                  "The file to create, readable only by you; it must not exist")
        ->required();
    app.footer("Example:\n  posewire keygen -o posewire.key");
  }

  cli::Outcome run() override { return write_key_file(file_.string(), generate_key()); }

 private:
  std::filesystem::path file_;
};

}  // namespace

std::unique_ptr<cli::Command> keygen_command() {
  return std::make_unique<Keygen>();
}

}  // namespace posewire::tools
