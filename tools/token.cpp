#include <posewire/token.h>

#include <filesystem>

#include "common/net/socket/udp_socket.h"
#include "server/support/cli/output.h"
#include "tools/commands.h"

namespace posewire::tools {
namespace {

class IssueToken final : public cli::Command {
 public:
  void declare(CLI::App& app) override {
    app.name("token")->description(
        "Issue a connect token and print it in base64; no server is contacted");
    cli::add_path(app, "--key-file", key_file_, "The server's key, from `posewire keygen`")
        ->required();
    app.add_option("--server", server_, "The address that the server advertises")
        ->type_name("HOST:PORT")
        ->required();
    app.add_option("--room", request_.room, "The room to join")->type_name("NAME")->required();
    app.add_option("--name", request_.name, "The viewer's name")->type_name("NAME")->required();
    cli::add_choice(app, "--role", role_, "What the viewer may do",
                    {"viewer", "owner", "controller"});
    cli::add_number(app, "--lifetime", request_.lifetime, "Time in which to start connecting")
        ->type_name("SECONDS");
    cli::add_number(app, "--timeout", request_.timeout, "Silence that ends the connection")
        ->type_name("SECONDS");
    app.footer(
        "A token opens one connection, to a server that was already running when it was "
        "issued.\n\nExample:\n  posewire token --key-file posewire.key --server "
        "127.0.0.1:40000 --room lobby --name guest");
  }

  cli::Outcome run() override {
    const Result<Key> key = read_key_file(key_file_.string());
    if (!key) return key.error();
    const Result<net::Address> server = net::resolve(server_);
    if (!server) return server.error();
    request_.server = server->to_string();
    if (role_ == "owner") request_.role = Role::kOwner;
    if (role_ == "controller") request_.role = Role::kController;

    const Result<Token> token = issue_token(*key, request_);
    if (!token) return token.error();
    cli::print(token_to_text(*token) + '\n');
    return {};
  }

 private:
  std::filesystem::path key_file_;
  std::string server_;
  std::string role_ = "viewer";
  TokenRequest request_;
};

}  // namespace

std::unique_ptr<cli::Command> token_command() {
  return std::make_unique<IssueToken>();
}

}  // namespace posewire::tools
