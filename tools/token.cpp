#include <posewire/token.h>

#include <filesystem>

#include "common/net/socket/udp_socket.h"
#include "server/support/cli/output.h"
#include "tools/commands.h"

namespace posewire::tools {
namespace {

class IssueToken final : public cli::Command {
 public:
  cli::Usage usage() override {
    return {.name = "token",
            .summary = "Issue a connect token and print it in base64; no server is contacted",
            .options = {{.names = "--key-file",
                         .target = &key_file_,
                         .help = "The server's key, from `posewire keygen`",
                         .required = true},
                        {.names = "--server",
                         .target = &server_,
                         .help = "The address that the server advertises",
                         .value_name = "HOST:PORT",
                         .required = true},
                        {.names = "--room",
                         .target = &request_.room,
                         .help = "The room to join",
                         .value_name = "NAME",
                         .required = true},
                        {.names = "--name",
                         .target = &request_.name,
                         .help = "The viewer's name",
                         .value_name = "NAME",
                         .required = true},
                        {.names = "--role",
                         .target = &role_,
                         .help = "What the viewer may do",
                         .choices = {"viewer", "owner", "controller"}},
                        {"--lifetime", &request_.lifetime, "Time in which to start connecting",
                         "SECONDS"},
                        {"--timeout", &request_.timeout, "Silence that ends the connection",
                         "SECONDS"}},
            .footer =
                "A token opens one connection, to a server that was already running when it was "
                "issued.\n\nExample:\n  posewire token --key-file posewire.key --server "
                "127.0.0.1:40000 --room lobby --name guest"};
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
