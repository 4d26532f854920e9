#include "oracle/reduce/survey.hpp"

#include "oracle/trace/encoding.hpp"

namespace refcl::oracle {
namespace {

struct StoredPart {
  std::uint64_t begin = 0;
  std::uint64_t end = 0;
  std::string text;

  REFCL_TRACE_FIELDS(begin, end, text)
};

struct StoredEdit {
  compiler::Edit::Kind kind = {};
  std::vector<StoredPart> parts;
  unsigned parameter = 0;

  REFCL_TRACE_FIELDS(kind, parts, parameter)
};

template <class To, class From>
std::vector<To> converted(const std::vector<From>& edits) {
  std::vector<To> result;
  for (const auto& [kind, parts, parameter] : edits) {
    To& edit = result.emplace_back(To{kind, {}, parameter});
    for (const auto& [begin, end, text] : parts) edit.parts.push_back({begin, end, text});
  }
  return result;
}

}  // namespace

std::string Survey::encode() const {
  trace::Encoder encoder;
  encoder.put(objection);
  encoder.put(warnings);
  encoder.put(stores);
  encoder.put(used);
  encoder.put(converted<StoredEdit>(edits));
  return std::move(encoder.bytes);
}

Survey Survey::decode(std::string_view bytes) {
  trace::Decoder decoder(bytes);
  Survey survey;
  std::vector<StoredEdit> edits;
  decoder.get(survey.objection);
  decoder.get(survey.warnings);
  decoder.get(survey.stores);
  decoder.get(survey.used);
  decoder.get(edits);
  survey.edits = converted<compiler::Edit>(edits);
  return survey;
}

}  // namespace refcl::oracle
