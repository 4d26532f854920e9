// The report that programs read: a line for each command whose verdict is not `same`.
#include <fmt/core.h>

#include <cmath>
#include <nlohmann/json.hpp>

#include "oracle/report/report.hpp"
#include "support/findings/finding_json.hpp"

namespace refcl::oracle {
namespace {

using Json = nlohmann::ordered_json;

// The `double` that is written with the same few digits that tell a `float` from its neighbours.
double with_shortest_digits(float value) {
  double widened = value;
  parse_number(fmt::format("{}", value), widened);
  return widened;
}

Json to_json(const ElementType& type, std::uint64_t bits) {
  const long double value = type.value(bits);
  if (type.kind == ElementType::Kind::unsigned_integer) return bits;
  if (type.kind == ElementType::Kind::signed_integer) return static_cast<std::int64_t>(value);
  if (!std::isfinite(value)) return type.text(bits);  // JSON has no number for a NaN or an infinity
  return type.size == 8 ? static_cast<double>(value) : with_shortest_digits(static_cast<float>(value));
}

Json to_json(const Output& output, const Difference::Element& element) {
  const auto hexadecimal = [&](std::uint64_t bits) { return fmt::format("{:#0{}x}", bits, 2 * output.type.size + 2); };
  return {{"index", output.first_index + static_cast<std::int64_t>(element.index)},
          {"place", output.place(element.index)},
          {"driver", to_json(output.type, element.found)},
          {"refcl", to_json(output.type, element.expected)},
          {"driver_bits", hexadecimal(element.found)},
          {"refcl_bits", hexadecimal(element.expected)},
          {"ulps", element.distance}};
}

Json to_json(const Difference& difference) {
  const Output& output = difference.output;
  Json json = {{"memory", output.label}};
  if (output.argument) json.update({{"argument", *output.argument}, {"name", output.argument_name}});
  json.update({{"type", output.type.name()},
               {"elements", output.count()},
               {"count", difference.count},
               {"unexplained", difference.of(Standing::wrong)},
               {"undefined", difference.of(Standing::undefined)},
               {"not_judged", difference.of(Standing::not_judged)},
               {"first", to_json(output, difference.first)},
               {"worst", to_json(output, difference.worst)}});
  return json;
}

class JsonLinesReport final : public Report {
 public:
  explicit JsonLinesReport(const std::string& path) : file_(path) {}

  void add(const Judgement& judgement) override {
    if (judgement.verdict == Verdict::same) return;
    Json json = {{"kind", name_of(judgement.verdict)},
                 {"severity", is_error(judgement.verdict) ? "error" : "warning"},
                 {"message", judgement.message()},
                 {"command", judgement.index}};
    if (!judgement.kernel.empty()) json["kernel"] = judgement.kernel;
    if (!judgement.findings.empty() && judgement.findings.front().location) {
      json["file"] = judgement.findings.front().location->file;
      json["line"] = judgement.findings.front().location->line;
    }
    json["device"] = judgement.driver;
    json["differences"] = json["findings"] = json["notes"] = Json::array();
    for (const Difference& difference : judgement.differences) json["differences"].push_back(to_json(difference));
    for (const check::Finding& finding : judgement.findings) json["findings"].push_back(check::to_json(finding));
    for (const std::string& note : judgement.notes) json["notes"].push_back({{"text", note}});
    file_.write(json.dump(-1, ' ', false, Json::error_handler_t::replace) + '\n');
  }

  void finish(const Totals& /*totals*/) override {}

 private:
  ReportFile file_;
};

}  // namespace

std::unique_ptr<Report> json_lines_report(const std::string& path) { return std::make_unique<JsonLinesReport>(path); }

}  // namespace refcl::oracle
