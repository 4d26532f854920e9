#include "examples/demo/pipeline.hpp"

#include <memory>

#include "examples/demo/reference.hpp"

namespace demo {
namespace {

constexpr int kTile = 16;
constexpr size_t kBytes = sizeof(Pixel) * kWidth * kHeight;
constexpr const char* kSource =
#include "filters.inc"
    ;

// Runs on a thread of the driver's, and calls back into the driver for the command's times.
void CL_CALLBACK on_complete(cl_event handle, cl_int status, void* data) {
  const std::unique_ptr<std::promise<Interval>> interval(static_cast<std::promise<Interval>*>(data));
  try {
    if (status != CL_COMPLETE) throw cl::Error(status, "a command");
    const cl::Event event(handle, /*retainObject=*/true);
    interval->set_value(
        {event.getProfilingInfo<CL_PROFILING_COMMAND_START>(), event.getProfilingInfo<CL_PROFILING_COMMAND_END>()});
  } catch (const cl::Error&) {
    interval->set_exception(std::current_exception());
  }
}

Stage watch(const char* name, int queue, cl::Event event) {
  auto interval = std::make_unique<std::promise<Interval>>();
  Stage stage{name, queue, interval->get_future()};
  event.setCallback(CL_COMPLETE, on_complete, interval.release());
  return stage;
}

cl::Event launch(const cl::CommandQueue& queue, const cl::Program& program, const char* name,
                 const std::vector<cl::Buffer>& arguments, const std::vector<cl::Event>& wait_list = {}) {
  cl::Kernel kernel(program, name);
  for (cl_uint i = 0; i < arguments.size(); ++i) kernel.setArg(i, arguments[i]);
  cl::Event event;
  queue.enqueueNDRangeKernel(kernel, cl::NullRange, {kWidth, kHeight}, {kTile, kTile}, &wait_list, &event);
  return event;
}

}  // namespace

Run filter_on_device(const cl::Device& device) {
  const cl::Context context(device);
  const cl::CommandQueue first(context, device, cl::QueueProperties::Profiling);
  const cl::CommandQueue second(context, device, cl::QueueProperties::Profiling);
  const cl::Program program(context, kSource);
  program.build(("-D TILE=" + std::to_string(kTile) + " -D RADIUS=" + std::to_string(kGlowRadius)).c_str());

  const cl::Buffer input(context, CL_MEM_READ_ONLY, kBytes);
  const cl::Buffer dimmed(context, CL_MEM_READ_WRITE, kBytes);
  const cl::Buffer outlines(context, CL_MEM_READ_WRITE, kBytes);
  const cl::Buffer glow(context, CL_MEM_READ_WRITE, kBytes);
  const cl::Buffer output(context, CL_MEM_WRITE_ONLY, kBytes);

  // The whole graph is enqueued before its input exists. The user event holds it back.
  Run run;
  cl::UserEvent painted(context);
  const std::vector<cl::Event> after_painting{painted};
  cl::Event upload;
  cl::Event download;
  first.enqueueWriteBuffer(input, CL_FALSE, 0, kBytes, run.input.data(), &after_painting, &upload);
  const cl::Event dim = launch(first, program, "dim", {input, dimmed});
  const cl::Event outline = launch(second, program, "outline", {input, outlines}, {upload});
  const cl::Event blur = launch(second, program, "blur", {outlines, glow});
  const cl::Event compose = launch(first, program, "compose", {dimmed, outlines, glow, output}, {blur});
  first.enqueueReadBuffer(output, CL_FALSE, 0, kBytes, run.output.data(), nullptr, &download);
  first.flush();
  second.flush();

  run.stages.push_back(watch("upload", 1, upload));
  run.stages.push_back(watch("dim", 1, dim));
  run.stages.push_back(watch("outline", 2, outline));
  run.stages.push_back(watch("blur", 2, blur));
  run.stages.push_back(watch("compose", 1, compose));
  run.stages.push_back(watch("download", 1, download));

  paint(run.input);
  painted.setStatus(CL_COMPLETE);
  download.wait();
  return run;
}

}  // namespace demo
