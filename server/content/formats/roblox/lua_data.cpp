#include "server/content/formats/roblox/lua_data.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <span>
#include <utility>

#include "common/anim/data/curve.h"
#include "common/base/limits.h"
#include "common/base/text.h"
#include "server/content/formats/roblox/instances.h"
#include "server/content/formats/roblox/lua_lexer.h"
#include "server/content/formats/text.h"

namespace posewire::formats::roblox {
namespace {

using TokenType = LuaToken::Type;

[[noreturn]] void fail_arguments(const Place& place, std::string_view function,
                                 std::string_view wanted, std::size_t given) {
  fail(place, "{} takes {}, not {}{}", function, wanted, given,
       given > 1 ? "; a decimal comma must be written as a point" : "");
}

Rigid new_cframe(std::span<const float> n, const Place& place) {
  if (n.empty()) return {};
  if (n.size() != 3 && n.size() != 7 && n.size() != 12) {
    fail_arguments(place, "CFrame.new", "0, 3, 7 or 12 numbers", n.size());
  }
  const glm::vec3 position(n[0], n[1], n[2]);
  if (n.size() == 3) return {position};
  if (n.size() == 12) return require(make_cframe(position, n.last<9>()), place);
  const glm::quat rotation(n[6], n[3], n[4], n[5]);
  if (glm::length(rotation) < 1e-6F) fail(place, "the quaternion is zero");
  return {position, glm::normalize(rotation)};
}

// The axes of the matrix product that a constructor of three angles makes.
std::optional<std::array<std::uint8_t, 3>> euler_order(std::string_view function) {
  if (same_word(function, "CFrame.Angles") || same_word(function, "CFrame.fromEulerAnglesXYZ")) {
    return {{0, 1, 2}};
  }
  if (same_word(function, "CFrame.fromOrientation") ||
      same_word(function, "CFrame.fromEulerAnglesYXZ")) {
    return {{1, 0, 2}};
  }
  return std::nullopt;
}

double arithmetic(std::string_view symbol, double left, double right) {
  if (symbol == "+") return left + right;
  if (symbol == "-") return left - right;
  if (symbol == "*") return left * right;
  if (symbol == "/") return left / right;
  if (symbol == "//") return std::floor(left / right);
  if (symbol == "%") return left - std::floor(left / right) * right;
  return std::pow(left, right);
}

LuaValue apply(const LuaToken& symbol, const LuaValue& left, const LuaValue& right) {
  if (std::holds_alternative<double>(left) && std::holds_alternative<double>(right)) {
    const double result =
        arithmetic(symbol.written, std::get<double>(left), std::get<double>(right));
    if (!std::isfinite(result))
      fail(symbol.place(), "the result of '{}' is not finite", symbol.written);
    return result;
  }
  if (symbol.is("*") && std::holds_alternative<Rigid>(left) &&
      std::holds_alternative<Rigid>(right)) {
    const Rigid product = std::get<Rigid>(left) * std::get<Rigid>(right);
    if (!in_range(product.translation)) fail(symbol.place(), "the product is out of range");
    return Rigid{product.translation, glm::normalize(product.rotation)};
  }
  fail(symbol.place(), "'{}' needs two numbers{}", symbol.written,
       symbol.is("*") ? " or two CFrames" : "");
}

// How tightly an operator holds its operands, as in Lua. 0 for anything else.
enum Binding : std::uint8_t { kNotAnOperator, kSum, kProduct, kSign, kPower };

Binding binding_of(const LuaToken& token) {
  if (token.is("+") || token.is("-")) return kSum;
  if (token.is("*") || token.is("/") || token.is("//") || token.is("%")) return kProduct;
  return token.is("^") ? kPower : kNotAnOperator;
}

class Parser {
 public:
  explicit Parser(std::string_view source) : lexer_(source) {
    take();
    take();
  }

  LuaTable module() {
    std::string_view variable;
    if (!accept_word("return")) {
      accept_word("local");
      if (token_.type != TokenType::kName || !following_.is("=")) expected("'return {'");
      variable = take().written;
      take();
    }
    const Place place = token_.place();
    LuaValue value = expression();
    if (!std::holds_alternative<LuaTable>(value)) fail(place, "the module's value is not a table");
    accept(";");
    if (!variable.empty() && accept_word("return")) {
      if (!accept_word(variable)) expected(quote(variable));
      accept(";");
    }
    if (token_.type != TokenType::kEnd) expected("nothing after the table, as code is never run");
    return std::get<LuaTable>(std::move(value));
  }

 private:
  LuaToken take() { return std::exchange(token_, std::exchange(following_, lexer_.next())); }

  bool accept(std::string_view symbol) {
    if (!token_.is(symbol)) return false;
    take();
    return true;
  }

  bool accept_word(std::string_view word) {
    if (token_.type != TokenType::kName || !same_word(token_.written, word)) return false;
    take();
    return true;
  }

  void expect(std::string_view symbol) {
    if (!accept(symbol)) expected(quote(symbol));
  }

  [[noreturn]] void expected(std::string_view what) const {
    if (token_.type == TokenType::kEnd) {
      fail(token_.place(), "expected {} but the file ends; is it cut off?", what);
    }
    fail(token_.place(), "expected {}, but found {}", what, quote(token_.written));
  }

  // Reads on while operators hold more tightly than `outer`. All recursion passes through here.
  LuaValue expression(Binding outer = kNotAnOperator) {
    if (++depth_ > limits::kNesting) {
      fail_limit(token_.place(), "values are nested over the limit of {}", limits::kNesting);
    }
    LuaValue value = operand();
    for (Binding inner = binding_of(token_); inner > outer; inner = binding_of(token_)) {
      const LuaToken symbol = take();
      value = apply(symbol, value, expression(inner == kPower ? kSign : inner));
    }
    --depth_;
    return value;
  }

  LuaValue operand() {
    if (token_.type == TokenType::kNumber) return take().number;
    if (token_.type == TokenType::kString) return take().text;
    if (token_.type == TokenType::kName) return named_value();
    if (accept("{")) return table();
    if (token_.is("-")) {
      const LuaToken sign = take();
      return apply(sign, 0.0, expression(kSign));
    }
    if (accept("+")) return number(kSign);
    if (!accept("(")) expected("a value");
    LuaValue value = expression();
    expect(")");
    return value;
  }

  double number(Binding outer = kNotAnOperator) {
    const std::size_t line = token_.line;
    const LuaValue value = expression(outer);
    if (!std::holds_alternative<double>(value)) fail(Place::line(line), "expected a number");
    return std::get<double>(value);
  }

  LuaValue named_value() {
    if (accept_word("true")) return true;
    if (accept_word("false")) return false;
    if (accept_word("nil")) return {};
    const Place place = token_.place();
    std::string name(take().written);
    while (accept(".")) {
      if (token_.type != TokenType::kName) expected("a name");
      name.append(".").append(take().written);
    }
    if (same_word(name, "math.pi")) return std::numbers::pi;
    if (same_word(name, "math.rad")) {
      const std::vector<float> degrees = arguments();
      if (degrees.size() != 1) fail_arguments(place, name, "1 number", degrees.size());
      return degrees[0] * std::numbers::pi / 180;
    }
    if (same_word(name, "CFrame.identity")) return Rigid();
    if (same_word(name, "CFrame.new")) return new_cframe(arguments(), place);
    if (const auto order = euler_order(name)) {
      const std::vector<float> angles = arguments();
      if (angles.size() != 3) fail_arguments(place, name, "3 numbers", angles.size());
      return Rigid{.rotation = anim::from_euler({angles[0], angles[1], angles[2]}, *order)};
    }
    if (starts_with_word(name, "Enum.") && std::ranges::count(name, '.') == 2) {
      const std::size_t type = name.find('.') + 1;
      const std::size_t item = name.rfind('.') + 1;
      return LuaEnum{name.substr(type, item - 1 - type), name.substr(item)};
    }
    fail(place, "{} is not allowed, as a module is read as data and never run", quote(name));
  }

  std::vector<float> arguments() {
    expect("(");
    std::vector<float> numbers;
    if (accept(")")) return numbers;
    do {
      const double value = number();
      if (std::abs(value) > limits::kMagnitude) fail(token_.place(), "{} is out of range", value);
      numbers.push_back(static_cast<float>(value));
    } while (accept(","));
    expect(")");
    return numbers;
  }

  LuaTable table() {
    LuaTable entries;
    while (!accept("}")) {
      // Room for a pose and its CFrame at the limit on instances.
      if (++entries_ > 2 * kMostInstances) {
        fail_limit(token_.place(), "it is over the limit of {} table entries", 2 * kMostInstances);
      }
      LuaEntry& entry = entries.emplace_back();
      entry.line = token_.line;
      read_key(entry);
      entry.value = expression();
      if (!accept(",") && !accept(";") && !token_.is("}")) expected("',' or '}'");
    }
    return entries;
  }

  void read_key(LuaEntry& entry) {
    if (token_.type == TokenType::kName && following_.is("=")) {
      entry.key = std::string(take().written);
    } else if (accept("[")) {
      if (token_.type == TokenType::kString) {
        entry.key = take().text;
      } else {
        entry.key = number();
        if (token_.is(",")) fail(token_.place(), "a decimal comma must be written as a point");
      }
      expect("]");
    } else {
      return;
    }
    expect("=");
  }

  LuaLexer lexer_;
  LuaToken token_;
  LuaToken following_;
  std::size_t depth_ = 0;
  std::size_t entries_ = 0;
};

}  // namespace

LuaTable read_lua_table(std::string_view source) {
  return Parser(source).module();
}

}  // namespace posewire::formats::roblox
