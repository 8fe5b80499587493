#include "server/support/http/decoding.h"

#include <brotli/decode.h>
#include <zlib.h>

#include <array>
#include <boost/url/parse.hpp>
#include <boost/url/pct_string_view.hpp>
#include <ranges>

#include "common/base/error.h"

namespace posewire::daemon {
namespace {

// Output is taken a block at a time, so that a small body cannot swell far past the limit.
using Block = std::array<std::uint8_t, 65536>;

Result<std::string> from_zlib(std::string& packed, std::size_t most_bytes) {
  constexpr int kGzipOrZlibHeader = 32;
  z_stream stream{.next_in = reinterpret_cast<Bytef*>(packed.data()),
                  .avail_in = static_cast<uInt>(packed.size())};
  int state = inflateInit2(&stream, MAX_WBITS + kGzipOrZlibHeader);
  const std::unique_ptr<z_stream, decltype(&inflateEnd)> cleanup(&stream, inflateEnd);
  std::string body;
  for (Block block; state == Z_OK;) {
    stream.next_out = block.data();
    stream.avail_out = block.size();
    state = inflate(&stream, Z_NO_FLUSH);
    body += text_of(ByteView(block).first(block.size() - stream.avail_out));
    if (body.size() > most_bytes) return body_too_large(most_bytes);
  }
  if (state != Z_STREAM_END || stream.avail_in != 0) return body_malformed();
  return body;
}

Result<std::string> from_brotli(ByteView packed, std::size_t most_bytes) {
  const std::unique_ptr<BrotliDecoderState, decltype(&BrotliDecoderDestroyInstance)> decoder(
      BrotliDecoderCreateInstance(nullptr, nullptr, nullptr), BrotliDecoderDestroyInstance);
  if (!decoder) throw std::bad_alloc();
  const std::uint8_t* next_in = packed.data();
  std::size_t unread = packed.size();
  BrotliDecoderResult state = BROTLI_DECODER_RESULT_NEEDS_MORE_OUTPUT;
  std::string body;
  for (Block block; state == BROTLI_DECODER_RESULT_NEEDS_MORE_OUTPUT;) {
    std::uint8_t* next_out = block.data();
    std::size_t spare = block.size();
    state =
        BrotliDecoderDecompressStream(decoder.get(), &unread, &next_in, &spare, &next_out, nullptr);
    body += text_of(ByteView(block).first(block.size() - spare));
    if (body.size() > most_bytes) return body_too_large(most_bytes);
  }
  if (state != BROTLI_DECODER_RESULT_SUCCESS || unread != 0) return body_malformed();
  return body;
}

}  // namespace

// Segment by segment, because a whole URL's grammar refuses what people type in a room's name, such
// as "|" or an accent.
Result<std::vector<std::string>> decode_path(std::string_view target) {
  if (!target.starts_with('/')) return invalid("the path must begin with a slash");
  const std::string_view path = target.substr(0, target.find('?'));
  std::vector<std::string> segments;
  for (const auto part : path | std::views::split('/') | std::views::drop(1)) {
    const auto segment = boost::urls::make_pct_string_view({part.data(), part.size()});
    if (!segment) return invalid("the path has a malformed escape");
    segments.push_back(segment->decode());
  }
  return segments;
}

Result<HttpQuery> decode_query(std::string_view target) {
  const std::size_t mark = target.find('?');
  if (mark == std::string_view::npos) return HttpQuery();
  // Not parse_query, which in Boost 1.81 reads on past the end of a string_view.
  const auto reference = boost::urls::parse_relative_ref(target.substr(mark));
  if (!reference) return invalid("the query is not properly percent-encoded");
  boost::urls::encoding_opts as_a_form;
  as_a_form.space_as_plus = true;
  HttpQuery query;
  for (const auto parameter : reference->encoded_params()) {
    query.emplace(parameter.key.decode(as_a_form), parameter.value.decode(as_a_form));
  }
  return query;
}

Result<std::string> decompress(std::string body, std::string_view encoding,
                               std::size_t most_bytes) {
  if (body.empty()) return body;
  if (encoding == "gzip" || encoding == "deflate") return from_zlib(body, most_bytes);
  if (encoding == "br") return from_brotli(bytes_of(body), most_bytes);
  return body;
}

Error body_too_large(std::size_t most_bytes) {
  return make_error(ErrorCode::kLimit, "the body is over the limit of {} bytes", most_bytes);
}

Error body_malformed() {
  return invalid("the body is cut short or wrongly encoded");
}

}  // namespace posewire::daemon
