// The report as one page without scripts: the commands in order, with a picture of each difference.
#include <fmt/format.h>

#include "oracle/report/markup.hpp"
#include "oracle/report/report.hpp"
#include "oracle/report/source_listing.hpp"
#include "support/shell_word.hpp"

namespace refcl::oracle {
namespace {

// A page of a million rows or pictures would not open.
constexpr std::uint64_t kDetailedOfVerdict = 100;  // commands; and beyond those
constexpr std::uint64_t kDetailedOfName = 2;       // of each name, up to
constexpr std::uint64_t kMostDetailed = 500;       // of one verdict
constexpr std::uint64_t kMostRowsByName = 500;
constexpr std::size_t kMostInTable = 1000;
constexpr std::size_t kMostSourceBytes = 8 << 20;  // of single kernels, and again of programs

// The summary is known last, so it is written last and placed first.
constexpr std::string_view kHead = R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>refcl compare</title>
<style>
:root { color-scheme: light dark; --quiet: #767b83; --line: #8884; --amber: #e0a100; --red: #d92d20; --violet: #9254de }
body { display: flex; flex-direction: column; max-width: 68em; margin: 2em auto; padding: 0 1em;
       font: 15px/1.45 system-ui, sans-serif; overflow-wrap: anywhere }
header { order: -1; margin-bottom: 1em }
h1 { font-size: 1.5em; margin: 0 }
header p { margin: .4em 0 }
.conclusion { font-size: 1.15em; font-weight: 600 }
.conclusion::first-letter { text-transform: uppercase }
.legend, .same, .index, figcaption { color: var(--quiet) }
.legend i { display: inline-block; width: .8em; height: .8em; margin: 0 .3em 0 1em; background: var(--line) }
.legend .explained { background: var(--amber) } .legend .unexplained { background: var(--red) }
.legend .unknown { background: var(--quiet) }
.command { border-top: 1px solid var(--line); border-left: 4px solid var(--mark, transparent); padding: .25em .6em }
.row { display: grid; grid-template-columns: 7em 1fr auto; gap: 1em }
summary.row { cursor: pointer }
.index { font-variant-numeric: tabular-nums }
.verdict { white-space: nowrap } details .verdict { color: var(--mark); font-weight: 600 }
.allowed-difference { --mark: var(--amber) } .not-judged { --mark: var(--quiet) }
.driver-differs { --mark: var(--red) } .application-undefined { --mark: var(--violet) }
details > :not(summary) { margin: .6em 0 .6em min(8em, 8vw) }
pre { font: 13px/1.5 ui-monospace, monospace; white-space: pre-wrap }
pre.source { white-space: pre; overflow: auto; max-height: 36em; padding: .5em 0; background: #8881 }
.command details > :not(summary), .program > :not(summary) { margin-left: 0 }
.command details summary, .program summary { cursor: pointer }
h2 { font-size: 1.15em; margin: 1.2em 0 .4em }
.names { max-height: 22em; overflow: auto; margin: 1em 0 }
table { border-collapse: collapse; width: 100%; font-variant-numeric: tabular-nums }
th { position: sticky; top: 0; background: Canvas; font-weight: 400; color: var(--quiet); overflow-wrap: normal }
th, td { padding: .15em .6em; text-align: right; border-bottom: 1px solid var(--line) }
tr > :first-child { text-align: left } td:not(:first-child) { white-space: nowrap }
td a { color: var(--mark, LinkText); font-weight: 600 }
svg { display: block; width: 100%; background: var(--line) }
figcaption { font-size: .85em }
path.explained { fill: var(--amber) } path.unknown { fill: var(--quiet) } path.unexplained { fill: var(--red) }
</style></head><body><main><h2>Commands</h2>
)";

std::string path_of(const Picture& picture, Picture::Cell colour) {
  std::string path;
  for (std::size_t at = 0; at < picture.cells.size();) {
    std::size_t length = 1;
    while ((at + length) % picture.columns != 0 && picture.cells[at + length] == picture.cells[at]) ++length;
    if (picture.cells[at] == colour)
      path += fmt::format("M{0} {1}h{2}v1h-{2}z", at % picture.columns, at / picture.columns, length);
    at += length;
  }
  return path;
}

std::string figure_of(const Difference& difference) {
  const Picture& picture = difference.picture;
  const Output& output = difference.output;
  const std::uint64_t rows = picture.cells.size() / picture.columns;
  const std::uint64_t cell = std::clamp<std::uint64_t>(std::min(512 / picture.columns, 320 / rows), 3, 24);
  const std::string layout =
      output.image.type != 0 ? "as the image lies" : fmt::format("in rows of {}", picture.row_length);
  return fmt::format(
      R"(<figure><svg viewBox="0 0 {} {}" style="max-width:{}px" shape-rendering="crispEdges" role="img" )"
      R"(aria-label="where it differs"><path class="explained" d="{}"/><path class="unknown" d="{}"/>)"
      R"(<path class="unexplained" d="{}"/></svg>)"
      "<figcaption>{}, {}</figcaption></figure>",
      picture.columns, rows, picture.columns * cell, path_of(picture, Picture::Cell::explained),
      path_of(picture, Picture::Cell::not_judged), path_of(picture, Picture::Cell::unexplained), escaped(output.label),
      layout);
}

std::string shape_of(const trace::Launch& launch) {
  const auto sizes = [&](const trace::Sizes& all) {
    return fmt::format("{}", fmt::join(std::span(all).first(std::min(launch.dimensions, 3U)), " &times; "));
  };
  std::string text = fmt::format("Global size {}, local size {}", sizes(launch.global),
                                 launch.local[0] != 0 ? sizes(launch.local) : "left to the driver");
  if (launch.offset != trace::Sizes()) text += ", offset " + sizes(launch.offset);
  if (launch.sub_group_size != 0) text += fmt::format(", sub-groups of {}", launch.sub_group_size);
  return text;
}

class HtmlReport final : public Report {
 public:
  HtmlReport(const std::string& path, std::string trace, const trace::Reader& reader)
      : file_(path), trace_(std::move(trace)), reader_(reader) {
    file_.write(kHead);
  }

  void add(const Judgement& judgement) override {
    const auto verdict = static_cast<std::size_t>(judgement.verdict);
    Name& name = names_[judgement.name];
    const std::uint64_t count = ++name.counts[verdict];
    const bool is_detailed = judgement.verdict != Verdict::same &&
                             detailed_[verdict] < (count <= kDetailedOfName ? kMostDetailed : kDetailedOfVerdict);
    if (const trace::Content& program = judgement.launch.program; program.size != 0) {
      if (!name.program) name.program = program;
      programs_.try_emplace(program, programs_.size() + 1).first->second.has_details |= is_detailed;
    }
    if (stretch_ && (is_detailed || (rows_ < kMostRowsByName && !stretch_->is_like(judgement)))) end_stretch();
    if (is_detailed) {
      ++detailed_[verdict];
      if (count == 1) name.first_detailed[verdict] = judgement.index;
      return file_.write(in_detail(judgement, count == 1));
    }
    if (!stretch_) stretch_ = {.first = judgement.index, .name = judgement.name};
    stretch_->last = judgement.index;
    stretch_->has_other_names |= stretch_->name != judgement.name;
    ++stretch_->counts[verdict];
  }

  void finish(const Totals& totals) override {
    if (stretch_) end_stretch();
    write_programs();
    std::string conclusion = escaped(totals.conclusion());
    if (totals.first_fault())
      conclusion = fmt::format(R"(<a href="#command-{}">{}</a>)", totals.first_fault()->index, conclusion);
    file_.write(fmt::format(
        R"(</main><header><h1>refcl compare {}</h1><p class="conclusion">{}</p><p>{}{}</p>{}<p class="legend">In the pictures:)"
        R"(<i></i>the same as on refcl<i class="explained"></i>different, and allowed<i class="unknown"></i>different, and not )"
        R"(judged<i class="unexplained"></i>different, and )"
        "wrong or undefined</p></header></body></html>\n",
        escaped(trace_), conclusion, escaped(totals.counts()), totals.cut ? ". The trace is cut short." : "", table()));
  }

 private:
  using Counts = std::array<std::uint64_t, kVerdictNames.size()>;

  // Neighbours with one name and one verdict share a row. Once there are many rows, all neighbours do.
  struct Stretch {
    bool is_like(const Judgement& next) const {
      return next.index == last + 1 && next.name == name && counts[static_cast<std::size_t>(next.verdict)] != 0;
    }

    std::uint64_t first;
    std::uint64_t last = 0;
    std::string name;
    bool has_other_names = false;
    Counts counts = {};
  };

  // A kernel, or a kind of transfer.
  struct Name {
    Counts counts = {};
    std::array<std::optional<std::uint64_t>, kVerdictNames.size()> first_detailed;
    std::optional<trace::Content> program;
  };

  struct Program {
    std::size_t number;
    bool has_details = false;
  };

  static std::string cells(const std::string& index, const std::string& name, std::string_view verdicts) {
    return fmt::format(R"(<span class="index">{}</span><span>{}</span><span class="verdict">{}</span>)", index,
                       escaped(name), verdicts);
  }

  void end_stretch() {
    const auto [first, last, name, has_other_names, counts] = *std::exchange(stretch_, std::nullopt);
    std::vector<std::string> parts;
    std::string_view gravest;
    for (std::size_t verdict = 0; verdict < counts.size(); ++verdict) {
      if (counts[verdict] != 0)
        parts.push_back(fmt::format("{} {}", counts[verdict], gravest = kVerdictNames[verdict]));
    }
    ++rows_;
    file_.write(
        fmt::format("<div class=\"command row {}\">{}</div>\n", gravest,
                    cells(first == last ? std::to_string(first) : fmt::format("{}&ndash;{}", first, last),
                          has_other_names ? name + " and others" : name,
                          parts.size() == 1 ? std::string(gravest) : fmt::format("{}", fmt::join(parts, "<br>")))));
  }

  std::optional<SourceListing> listing_of(const trace::Content& program) const try {
    return SourceListing(reader_.program({.program = program}));
  } catch (const trace::Damage&) {
    return std::nullopt;
  }

  std::string launch_in_detail(const Judgement& judgement, bool with_source) {
    const trace::Launch& launch = judgement.launch;
    std::string html = fmt::format("<p>{}.", shape_of(launch));
    if (launch.program.size == 0) return html + "</p>";
    html += fmt::format(R"( Its source is in <a href="#program-{0}">program {0}</a>.</p>)",
                        programs_.at(launch.program).number);
    const std::optional<SourceListing> listing = with_source ? listing_of(launch.program) : std::nullopt;
    const std::string source = listing ? listing->of_kernel(launch.kernel) : "";
    if (source.empty() || bytes_of_kernels_ + source.size() > kMostSourceBytes) return html;
    bytes_of_kernels_ += source.size();
    return html + fmt::format("<details{}><summary>The kernel</summary>{}</details>",
                              is_error(judgement.verdict) ? " open" : "", source);
  }

  std::string in_detail(const Judgement& judgement, bool is_first_of_name) {
    const bool is_open =
        is_error(judgement.verdict) ? is_first_of_name : detailed_[static_cast<std::size_t>(judgement.verdict)] == 1;
    std::string html = fmt::format(R"(<details id="command-{}" class="command {}"{}><summary class="row">{}</summary>)",
                                   judgement.index, name_of(judgement.verdict), is_open ? " open" : "",
                                   cells(std::to_string(judgement.index), judgement.name, name_of(judgement.verdict)));
    if (judgement.findings.empty()) html += fmt::format("<p>It {}.</p>", escaped(judgement.summary));
    for (const check::Finding& finding : judgement.findings) html += preformatted(details_of(finding));
    for (const Difference& difference : judgement.differences)
      html += preformatted(details_of(difference)) + figure_of(difference);
    if (!judgement.kernel.empty()) html += launch_in_detail(judgement, is_first_of_name);
    std::vector<std::string> notes = judgement.notes;
    if (judgement.verdict == Verdict::driver_differs && !trace_.empty())
      notes.push_back(fmt::format("for a reproducer: refcl extract {} {} -o DIR", shell_word(trace_), judgement.index));
    return html + (notes.empty() ? "" : preformatted(notes)) + "</details>\n";
  }

  // Those of the commands that are shown in detail get their room first.
  void write_programs() {
    std::map<std::size_t, std::string> sections;
    std::size_t bytes = 0;
    for (const bool has_details : {true, false}) {
      for (const auto& [content, program] : programs_) {
        if (program.has_details != has_details || (!has_details && sections.size() >= kMostInTable)) continue;
        const bool has_room = bytes + content.size <= kMostSourceBytes;
        const std::optional<SourceListing> listing = has_room ? listing_of(content) : std::nullopt;
        if (listing) bytes += content.size;
        sections[program.number] = fmt::format(
            R"(<details class="program"><summary>Program {0}</summary><div id="program-{0}">{1}</div></details>)",
            program.number,
            listing ? listing->whole() : "<p>Its source is left out. Judge fewer commands with --only to see it.</p>");
      }
    }
    if (!sections.empty()) file_.write("<h2>Programs</h2>");
    for (const auto& [number, section] : sections) file_.write(section + '\n');
  }

  // The names with the gravest verdicts come first.
  std::string table() const {
    std::multimap<std::size_t, std::string, std::greater<>> rows;
    for (const auto& [text, name] : names_) {
      std::string row = "<tr><td>" + escaped(text);
      if (name.program) row += fmt::format(R"( <a href="#program-{}">source</a>)", programs_.at(*name.program).number);
      std::size_t gravest = 0;
      for (std::size_t verdict = 0; verdict < name.counts.size(); ++verdict) {
        std::string count = name.counts[verdict] != 0 ? std::to_string(name.counts[gravest = verdict]) : "";
        if (const auto first = name.first_detailed[verdict])
          count = fmt::format(R"(<a class="{}" href="#command-{}">{}</a>)", kVerdictNames[verdict], *first, count);
        row += "<td>" + count;
      }
      rows.emplace(gravest, row + '\n');
    }
    std::string html =
        fmt::format(R"(<div class="names"><table><tr><th>command<th>{})", fmt::join(kVerdictNames, "<th>"));
    std::size_t shown = 0;
    for (auto row = rows.begin(); row != rows.end() && shown < kMostInTable; ++row, ++shown) html += row->second;
    if (shown < rows.size()) html += fmt::format("<tr><td>and {} more", rows.size() - shown);
    return html + "</table></div>";
  }

  ReportFile file_;
  const std::string trace_;
  const trace::Reader& reader_;
  std::optional<Stretch> stretch_;
  std::uint64_t rows_ = 0;
  std::size_t bytes_of_kernels_ = 0;
  Counts detailed_ = {};
  std::map<std::string, Name> names_;
  std::map<trace::Content, Program> programs_;
};

}  // namespace

std::unique_ptr<Report> html_report(const std::string& path, const std::string& trace, const trace::Reader& reader) {
  return std::make_unique<HtmlReport>(path, trace, reader);
}

}  // namespace refcl::oracle
