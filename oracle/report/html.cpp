// The report as one page without scripts: the commands in order, with a picture of each difference.
#include <fmt/core.h>

#include "oracle/report/report.hpp"
#include "support/shell_word.hpp"

namespace refcl::oracle {
namespace {

// A page of a million pictures would not open.
constexpr std::uint64_t kMostDetailed = 500;  // commands of each verdict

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
svg { display: block; width: 100%; background: var(--line) }
figcaption { font-size: .85em }
path.explained { fill: var(--amber) } path.unknown { fill: var(--quiet) } path.unexplained { fill: var(--red) }
</style></head><body><main>
)";

std::string escaped(std::string_view text) {
  std::string result;
  for (const char letter : printable(text)) {
    const bool is_markup = std::string_view("<>&\"'").find(letter) != std::string_view::npos;
    result += is_markup ? fmt::format("&#{};", static_cast<int>(letter)) : std::string(1, letter);
  }
  return result;
}

std::string preformatted(const std::vector<std::string>& lines) {
  std::string html = "<pre>";
  for (const std::string& line : lines) html += escaped(line) + '\n';
  return html + "</pre>";
}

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

class HtmlReport final : public Report {
 public:
  HtmlReport(const std::string& path, std::string trace) : file_(path), trace_(std::move(trace)) { file_.write(kHead); }

  void add(const Judgement& judgement) override {
    const bool is_detailed = judgement.verdict != Verdict::same && ++detailed_[judgement.verdict] <= kMostDetailed;
    if (stretch_ && (is_detailed || stretch_->name != judgement.name || stretch_->verdict != judgement.verdict))
      end_stretch();
    if (is_detailed) return file_.write(in_detail(judgement));
    if (!stretch_) stretch_ = {judgement.index, judgement.index, judgement.name, judgement.verdict};
    stretch_->last = judgement.index;
  }

  void finish(const Totals& totals) override {
    if (stretch_) end_stretch();
    std::string conclusion = escaped(totals.conclusion());
    if (totals.first_fault())
      conclusion = fmt::format(R"(<a href="#command-{}">{}</a>)", totals.first_fault()->index, conclusion);
    file_.write(fmt::format(
        R"(</main><header><h1>refcl compare {}</h1><p class="conclusion">{}</p><p>{}{}</p><p class="legend">In the pictures:)"
        R"(<i></i>the same as on refcl<i class="explained"></i>different, and allowed<i class="unknown"></i>different, and not )"
        R"(judged<i class="unexplained"></i>different, and )"
        "wrong or undefined</p></header></body></html>\n",
        escaped(trace_), conclusion, escaped(totals.counts()), totals.cut ? ". The trace is cut short." : ""));
  }

 private:
  // Neighbours with one name and one verdict share a row.
  struct Stretch {
    std::uint64_t first;
    std::uint64_t last;
    std::string name;
    Verdict verdict;
  };

  static std::string cells(const std::string& index, const std::string& name, Verdict verdict) {
    return fmt::format(R"(<span class="index">{}</span><span>{}</span><span class="verdict">{}</span>)", index,
                       escaped(name), name_of(verdict));
  }

  void end_stretch() {
    const auto [first, last, name, verdict] = *std::exchange(stretch_, std::nullopt);
    const std::string index = first == last ? std::to_string(first) : fmt::format("{}&ndash;{}", first, last);
    file_.write(fmt::format("<div class=\"command row {}\">{}</div>\n", name_of(verdict), cells(index, name, verdict)));
  }

  std::string in_detail(const Judgement& judgement) {
    const bool is_open = is_error(judgement.verdict) || detailed_[judgement.verdict] == 1;
    std::string html = fmt::format(R"(<details id="command-{}" class="command {}"{}><summary class="row">{}</summary>)",
                                   judgement.index, name_of(judgement.verdict), is_open ? " open" : "",
                                   cells(std::to_string(judgement.index), judgement.name, judgement.verdict));
    if (judgement.findings.empty()) html += fmt::format("<p>It {}.</p>", escaped(judgement.summary));
    for (const check::Finding& finding : judgement.findings) html += preformatted(details_of(finding));
    for (const Difference& difference : judgement.differences)
      html += preformatted(details_of(difference)) + figure_of(difference);
    std::vector<std::string> notes = judgement.notes;
    if (judgement.verdict == Verdict::driver_differs && !trace_.empty())
      notes.push_back(fmt::format("for a reproducer: refcl extract {} {} -o DIR", shell_word(trace_), judgement.index));
    return html + (notes.empty() ? "" : preformatted(notes)) + "</details>\n";
  }

  ReportFile file_;
  const std::string trace_;
  std::optional<Stretch> stretch_;
  std::map<Verdict, std::uint64_t> detailed_;
};

}  // namespace

std::unique_ptr<Report> html_report(const std::string& path, const std::string& trace) {
  return std::make_unique<HtmlReport>(path, trace);
}

}  // namespace refcl::oracle
