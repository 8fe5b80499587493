#include "server/content/json/proto_json.h"

#include <google/protobuf/descriptor.h>
#include <google/protobuf/descriptor.pb.h>
#include <google/protobuf/util/json_util.h>
#include <google/protobuf/util/type_resolver.h>
#include <google/protobuf/util/type_resolver_util.h>

#include <memory>
#include <nlohmann/json.hpp>

#include "common/base/error.h"
#include "common/base/text.h"
#include "common/commands/commands.h"
#include "server/content/formats/strict_json.h"
#include "server/content/formats/text.h"
#include "server/content/json/schema_faults.h"

namespace posewire::embedded {
std::string_view schema();
}

namespace posewire::json {
namespace {

namespace pb = google::protobuf;

constexpr const char* kUrlPrefix = "type.googleapis.com";

class Schema {
 public:
  Schema() : resolver_(pb::util::NewTypeResolverForDescriptorPool(kUrlPrefix, &pool_)) {
    pb::FileDescriptorSet files;
    wire::parse_quietly(bytes_of(embedded::schema()), files);
    for (pb::FileDescriptorProto& file : *files.mutable_file()) {
      for (pb::DescriptorProto& message : *file.mutable_message_type()) {
        if (message.name() == "Scenario") complete_step(message);
      }
      pool_.BuildFile(file);
    }
  }

  static pb::util::TypeResolver* resolver() { return instance().resolver_.get(); }

  static const pb::Descriptor& describe(std::string_view message) {
    return *instance().pool_.FindMessageTypeByName(fmt::format("posewire.v1.{}", message));
  }

 private:
  static const Schema& instance() {
    static const Schema schema;
    return schema;
  }

  // A step has Command's fields beside its own, and a schema has no way to say so.
  void complete_step(pb::DescriptorProto& scenario) const {
    pb::DescriptorProto command;
    pool_.FindMessageTypeByName("posewire.v1.Command")->CopyTo(&command);
    for (pb::DescriptorProto& nested : *scenario.mutable_nested_type()) {
      if (nested.name() != "Step") continue;
      nested.mutable_field()->MergeFrom(command.field());
      nested.mutable_oneof_decl()->MergeFrom(command.oneof_decl());
    }
  }

  pb::DescriptorPool pool_;
  std::unique_ptr<pb::util::TypeResolver> resolver_;
};

std::string url_of(std::string_view message) {
  return fmt::format("{}/posewire.v1.{}", kUrlPrefix, message);
}

Error to_error(const pb::util::Status& status) {
  constexpr std::size_t kLongest = 300;
  return invalid("{}", printable(formats::trim(status.message().ToString().substr(0, kLongest))));
}

}  // namespace

Result<std::string> to_binary(std::string_view message, ByteView json) {
  const Result<std::string_view> text = formats::check_strictly(text_of(json));
  if (!text) return text.error();
  std::string binary;
  const auto status = pb::util::JsonToBinaryString(Schema::resolver(), url_of(message),
                                                   {text->data(), text->size()}, &binary);
  if (status.ok()) return binary;
  const Status explained = find_fault(nlohmann::json::parse(*text), Schema::describe(message));
  return explained ? to_error(status) : explained.error();
}

Result<std::string> from_binary(std::string_view message, const std::string& binary) {
  pb::util::JsonPrintOptions options;
  options.preserve_proto_field_names = true;
  std::string text;
  const auto status =
      pb::util::BinaryToJsonString(Schema::resolver(), url_of(message), binary, &text, options);
  if (!status.ok()) return to_error(status);
  return text;
}

}  // namespace posewire::json
