#include "oracle/fuzz/kernels/pieces.hpp"

#include <span>
#include <sstream>

#include "oracle/fuzz/kernels/text.hpp"

namespace refcl::fuzz {
namespace {

// A piece is written as kOpen, what stands instead, kBar, the text, and kClose.
constexpr char kOpen = '\1';
constexpr char kBar = '\2';
constexpr char kClose = '\3';

constexpr int kMostOperands = 3;

struct Piece {
  std::size_t begin;
  std::size_t end;
  std::string instead;
};

// Those that lie within the stretch, in the order of their starts.
std::vector<Piece> pieces_in(std::string_view text, std::size_t begin, std::size_t end) {
  std::vector<Piece> pieces;
  std::vector<std::size_t> unclosed;
  for (std::size_t at = begin; at < end; ++at) {
    if (text[at] == kOpen) {
      unclosed.push_back(pieces.size());
      pieces.push_back({at, at, std::string(text.substr(at + 1, text.find(kBar, at) - at - 1))});
    } else if (text[at] == kClose) {
      pieces[unclosed.back()].end = at + 1;
      unclosed.pop_back();
    }
  }
  return pieces;
}

std::vector<Piece> outermost(const std::vector<Piece>& pieces) {
  std::vector<Piece> result;
  for (const Piece& piece : pieces) {
    if (result.empty() || piece.begin >= result.back().end) result.push_back(piece);
  }
  return result;
}

std::string without(std::string text, std::span<const Piece> siblings) {
  for (auto piece = siblings.rbegin(); piece != siblings.rend(); ++piece)
    text.replace(piece->begin, piece->end - piece->begin, piece->instead);
  return text;
}

struct Shrinker {
  bool take(std::string simpler) {
    if (!still_fails(simpler)) return false;
    text = std::move(simpler);
    return true;
  }

  // All at once, or else by halves. Nothing before the first sibling moves.
  void simplify(std::span<const Piece> siblings) {
    if (siblings.empty() || take(without(text, siblings))) return;
    if (siblings.size() == 1) return simplify_within(siblings.front());
    simplify(siblings.subspan(siblings.size() / 2));
    simplify(siblings.first(siblings.size() / 2));
  }

  // An expression may give way to an operand of its own type.
  void simplify_within(const Piece& piece) {
    const std::vector<Piece> inner = pieces_in(text, piece.begin + 1, piece.end - 1);
    int tries = 0;
    for (const Piece& operand : inner) {
      if (piece.instead.empty() || operand.instead != piece.instead || ++tries > kMostOperands) continue;
      const std::string whole = text.substr(operand.begin, operand.end - operand.begin);
      if (take(std::string(text).replace(piece.begin, piece.end - piece.begin, whole)))
        return simplify_within({piece.begin, piece.begin + whole.size(), piece.instead});
    }
    simplify(outermost(inner));
  }

  std::string text;
  const std::function<bool(const std::string&)>& still_fails;
};

}  // namespace

std::string optional(std::string_view text, std::string_view instead) {
  return kOpen + std::string(instead) + kBar + std::string(text) + kClose;
}

std::string plain(std::string_view marked) {
  std::string bare;
  for (std::size_t at = 0; at < marked.size(); ++at) {
    if (marked[at] == kOpen) at = marked.find(kBar, at);
    if (marked[at] != kBar && marked[at] != kClose) bare += marked[at];
  }
  std::istringstream lines(bare);
  std::string text;
  std::ptrdiff_t depth = 0;
  for (std::string line; std::getline(lines >> std::ws, line);) {
    line.erase(line.find_last_not_of(' ') + 1);
    text += std::string(2 * (depth - (line.starts_with('}') ? 1 : 0)), ' ') + line + '\n';
    depth += std::ranges::count(line, '{') - std::ranges::count(line, '}');
  }
  return text;
}

std::string shrink(std::string marked, const std::function<bool(const std::string&)>& still_fails) {
  Shrinker shrinker = {std::move(marked), still_fails};
  shrinker.simplify(outermost(pieces_in(shrinker.text, 0, shrinker.text.size())));
  return std::move(shrinker.text);
}

std::string without_words(std::string marked, const std::function<bool(std::string_view)>& is_unwanted) {
  const std::vector<Piece> pieces = pieces_in(marked, 0, marked.size());
  std::vector<Piece> unwanted;
  for (const std::string_view word : words_of(marked)) {
    if (!is_unwanted(word)) continue;
    const auto at = static_cast<std::size_t>(word.data() - marked.data());
    const auto around = std::find_if(pieces.rbegin(), pieces.rend(),
                                     [&](const Piece& piece) { return piece.begin < at && at < piece.end; });
    if (around != pieces.rend()) unwanted.push_back(*around);
  }
  std::ranges::sort(unwanted, {}, &Piece::begin);
  return without(std::move(marked), outermost(unwanted));
}

}  // namespace refcl::fuzz
