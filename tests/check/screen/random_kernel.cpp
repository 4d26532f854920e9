// Each stage of a kernel stores values in memory, waits, and reads some of them into `h`.
#include "tests/check/screen/random_kernel.hpp"

#include <fmt/format.h>

#include <random>

namespace refcl::check {
namespace {

// The ints of `out` that each stage has for each work-item.
constexpr unsigned kRoom = 16;
constexpr unsigned kMostStages = 3;

class Generator {
 public:
  // The bug goes into the place of its kind that has this number.
  Generator(std::uint64_t seed, Bug bug, unsigned place) : random_(seed), bug_(bug), place_(place) {}

  unsigned places() const { return places_; }

  Trial trial() {
    using Size = std::array<std::size_t, 2>;
    Trial trial;
    trial.local_size = pick<Size>({{64, 1}, {128, 1}, {37, 1}, {16, 4}, {8, 8}, {32, 2}, {5, 3}, {16, 16}, {1, 32}});
    trial.global_size = {trial.local_size[0] * (1 + below(4)), trial.local_size[1] * (1 + below(2))};
    group_size_ = trial.local_size[0] * trial.local_size[1];
    trial.words = trial.global_size[0] * trial.global_size[1] * kRoom * kMostStages;
    trial.n = 1 + static_cast<int>(below(4));
    trial.tile_width = pick<unsigned>({0, 0, 0, 1, 4, 8, 16, 32, 64});
    words_ = trial.words;
    std::string body;
    for (unsigned count = 1 + below(kMostStages); stage_ < count; ++stage_) body += "{\n" + stage() + "}\n";
    trial.source = fmt::format(
        "#define ITEMS {}\n{}kernel void k(global int* out, global int* in, global int* sums, local int* scratch, int "
        "n) {{\n{}"
        "const int l = get_local_linear_id(), size = ITEMS, count = get_global_size(0) * get_global_size(1);\n"
        "const int g = get_group_id(1) * get_num_groups(0) + get_group_id(0), i = g * size + l;\n"
        "uint h = i;\n{}sums[count + i] = h;\n}}\n",
        group_size_, functions_, arrays_, body);
    return trial;
  }

 private:
  unsigned below(unsigned end) { return random_() % end; }
  template <class T>
  T pick(std::initializer_list<T> choices) {
    return choices.begin()[below(choices.size())];
  }
  std::string pick_text(std::initializer_list<const char*> choices) { return pick(choices); }

  bool plants(Bug kind) { return kind == bug_ && places_++ == place_; }

  std::string barrier(const char* space) {
    const bool is_weakened = below(3) == 0;
    if (!plants(Bug::missing_barrier)) return fmt::format("barrier(CLK_{}_MEM_FENCE);\n", space);
    return is_weakened ? "barrier(CLK_IMAGE_MEM_FENCE);\n" : "";
  }

  std::string index(const std::string& right) {
    const std::string shift =
        pick_text({"+ 1", "- 1", "+ (l == size - 1)", "- (i == 0)", "+ (i == count / 2)", "+ size"});
    return plants(Bug::shifted_index) ? fmt::format("({}) {}", right, shift) : right;
  }

  std::string store(const std::string& statement) {
    const std::string condition = pick_text({"0", "l != 0", "i != count - 1", "l != size / 2"});
    return (plants(Bug::dropped_store) ? fmt::format("if ({}) {}", condition, statement) : statement) + '\n';
  }

  // Which of the group's `n * size` elements a work-item has in turn `j`.
  std::string own_element() {
    return pick_text({"j * size + l", "l * n + j", "(n - 1 - j) * size + l", "j * size + size - 1 - l",
                      "(l + j) % size + j * size", "l * n + n - 1 - j"});
  }

  std::string any_element() {
    return pick_text({"j", "j * size + (l + 1) % size", "n * size - 1 - j * size - l", "min(l + (int)j, size - 1)",
                      "l / 2 + j * size", "(h >> 3) % (n * size)", "l * n + j", "j * size + get_local_id(0)"});
  }

  std::string loop(const std::string& body) {
    return pick_text({"for (int j = 0; j < n; ++j)", "for (int j = n - 1; j >= 0; j--)",
                      "for (uint j = 0; j != n; j++)", "for (long j = 0; j <= n - 1; j++)"}) +
           " {\n" + body + "}\n";
  }

  // Declares `p`, with room for four elements for each work-item. Returns its space, as a fence names it.
  const char* declare(const std::string& type, std::string& text) {
    if (below(2) == 0) {
      text +=
          fmt::format("global {0}* p = (global {0}*)(out + ({1} * count + g * size) * {2});\n", type, stage_, kRoom);
      return "GLOBAL";
    }
    arrays_ += fmt::format("local {} array{}[4 * ITEMS];\n", type, stage_);
    text += fmt::format("local {}* p = array{};\n", type, stage_);
    return "LOCAL";
  }

  std::string exchange() {
    const std::string type = pick_text({"uint", "uint", "uint", "uchar", "ushort", "ulong", "uint2", "uint4"});
    const std::string part = type.back() == '2' || type.back() == '4' ? ".y" : "";
    std::string text;
    const char* space = declare(type, text);
    const std::string own = own_element();
    const std::string element = index(own);
    std::string write = fmt::format("p[{}] = ({})(h + (uint)j);", element, type);
    if (below(4) == 0) {
      functions_ += fmt::format("{}void put{}({}* p, {} x) {{ *p = x; }}\n",
                                pick_text({"", "__attribute__((noinline)) "}), stage_, type, type);
      write = fmt::format("put{}(p + ({}), ({})(h));", stage_, element, type);
    }
    text += loop(store(write));
    if (below(3) == 0) text += loop(fmt::format("p[{0}] += p[{0}] >> 1;\n", index(own)));
    text += barrier(space);
    const std::string guard = pick_text({"", "", "if (h & 4) ", "if (l < size / 2) "});
    return text + loop(fmt::format("{}h = h * 3 + p[{}]{};\n", guard, index(any_element()), part));
  }

  std::string reduction() {
    std::string text = barrier("LOCAL");
    text += store(fmt::format("scratch[{}] = h & 0xfff;", index("l")));
    text += "for (int step = 1; step < size; step *= 2) {\n" + barrier("LOCAL");
    text +=
        fmt::format("if (l % (2 * step) == 0 && l + step < size) scratch[l] += scratch[{}];\n}}\n", index("l + step"));
    return text + barrier("LOCAL") + "h ^= scratch[0];\n";
  }

  std::string scan() {
    std::string text = barrier("LOCAL") + "local int* from = scratch, *to = scratch + size;\n";
    text += store("from[l] = h & 0xfff;");
    text += "for (int step = 1; step < size; step *= 2) {\n" + barrier("LOCAL");
    text += fmt::format("int sum = from[l] + (l >= step ? from[{}] : 0);\n", index("l - step"));
    text += store("to[l] = sum;");
    return text + "local int* old = from; from = to; to = old;\n}\nh ^= from[l];\n";
  }

  std::string histogram() {
    arrays_ += fmt::format("local int bins{}[8];\n", stage_);
    std::string text = fmt::format("local int* bins = bins{};\nfor (int j = l; j < 8; j += size) ", stage_);
    text += store("bins[j] = 0;");
    text += barrier("LOCAL");
    text += fmt::format("atomic_inc(bins + ({}));\n", index("h % 8"));
    text += barrier("LOCAL");
    return text + fmt::format("if (l < 8) atomic_add(sums + ({}), bins[l]);\n", index("l"));
  }

  std::string input() {
    const std::string element = pick_text({"i + j", "j * count + i", "i * n + j", "3 * i + 2 * j", "j", "g",
                                           "count - 1 - i", "LAST - i - j * count", "LAST - j", "h % (LAST + 1)"});
    return fmt::format("const int LAST = {};\n", words_ - 1) +
           loop(fmt::format("h = h * 5 + in[{}];\n", index(element)));
  }

  std::string private_array() {
    std::string text = "uint own[4];\n";
    text += loop(store(fmt::format("own[{}] = h >> j;", index("j"))));
    return text + fmt::format("h += own[{}];\n", index(pick_text({"n - 1", "h % n", "0"})));
  }

  std::string stage() {
    return (this->*pick({&Generator::exchange, &Generator::exchange, &Generator::exchange, &Generator::exchange,
                         &Generator::reduction, &Generator::scan, &Generator::histogram, &Generator::input,
                         &Generator::private_array}))();
  }

  std::mt19937_64 random_;
  const Bug bug_;
  const unsigned place_;
  unsigned places_ = 0;
  unsigned stage_ = 0;
  std::size_t group_size_ = 0;
  std::size_t words_ = 0;
  std::string functions_;
  std::string arrays_;
};

}  // namespace

Trial random_trial(std::uint64_t seed, Bug bug) {
  Generator counting(seed, bug, UINT32_MAX);
  const Trial faultless = counting.trial();
  return counting.places() == 0 ? faultless : Generator(seed, bug, seed / 4 % counting.places()).trial();
}

}  // namespace refcl::check
