// Entry points that make programs. Each notes how, so that another driver can make the same one.
#include <cstring>

#include "oracle/record/proxies.hpp"
#include "oracle/record/recorder.hpp"
#include "oracle/trace/frame.hpp"
#include "oracle/trace/includes.hpp"
#include "oracle/trace/spirv.hpp"
#include "support/immortal.hpp"
#include "support/queries.hpp"

namespace refcl::record {
namespace {

using Builds = std::map<cl_device_id, Program::Build>;
using SharedRecipe = std::shared_ptr<const Recipe>;
using Notify = void (*)(cl_program, void*);
using trace::Unit;

// Those of the binaries that the application was given, by hash.
Immortal<Guarded<std::map<std::uint64_t, SharedRecipe>>> known_binaries;

std::vector<cl_device_id> devices_of(const Program& program) {
  return list_from<cl_device_id>(driver(program.real).clGetProgramInfo, program.real, CL_PROGRAM_DEVICES);
}

SharedRecipe recipe_of(const Program& program, cl_device_id device) {
  return program.builds.with_lock([&](const Builds& builds) {
    const auto build = builds.find(device);
    return build != builds.end() ? build->second.recipe : nullptr;
  });
}

void set_recipe(Program& program, cl_device_id device, SharedRecipe recipe) {
  program.builds.with_lock([&](Builds& builds) { builds[device] = {std::move(recipe)}; });
}

// For the devices that the application names, or for all.
void set_recipes(Program& program, cl_uint count, const cl_device_id* devices,
                 const std::function<Recipe(cl_device_id)>& make) {
  for (cl_device_id real : devices_of(program)) {
    if (count == 0 || std::count(devices, devices + count, own_handle(real)) != 0)
      set_recipe(program, real, std::make_shared<Recipe>(make(real)));
  }
}

Recipe recipe_from(Unit::Form form, const void* bytes, std::size_t size) {
  return {.program = {.units = {{.form = form, .text = std::string(static_cast<const char*>(bytes), size)}}}};
}

Recipe compiled(const Program& program, cl_device_id device, const char* options,
                const std::map<std::string, std::string>& headers) {
  const std::string text = options != nullptr ? options : "";
  if (program.source) {
    auto [flat, macros] = trace::flatten(*program.source, text, headers);
    return {.program = {.units = {{Unit::Form::source, std::move(flat), text}}},
            .tested_macros = {macros.begin(), macros.end()}};
  }
  const SharedRecipe earlier = recipe_of(program, device);
  Recipe recipe = earlier ? *earlier : Recipe{.obstacle = "its program has built-in kernels only"};
  for (Unit& unit : recipe.program.units) {
    if (unit.form != Unit::Form::source) unit.options = text;
    program.constants.with_lock([&](const auto& constants) {
      if (!constants.empty()) unit.text = trace::with_defaults(unit.text, constants);
    });
  }
  return recipe;
}

Recipe linked(const std::vector<Ref<Program>>& inputs, cl_device_id device, const char* options) {
  Recipe recipe = {.program = {.is_linked = true, .link_options = options != nullptr ? options : ""}};
  for (const Ref<Program>& input : inputs) {
    const SharedRecipe part = recipe_of(*input, device);
    if (!part) continue;
    std::ranges::copy(part->program.units, std::back_inserter(recipe.program.units));
    std::ranges::copy(part->tested_macros, std::back_inserter(recipe.tested_macros));
    if (!part->obstacle.empty()) recipe.obstacle = part->obstacle;
  }
  return recipe;
}

// `make` takes the driver's context and the place for the code, and `describe` the new proxy.
template <class Make, class Describe>
cl_program create(cl_context handle, cl_int* code_ret, Make make, Describe describe) {
  return guard(code_ret, [&](cl_int* code) -> cl_program {
    const Ref<Context> context = resolve(handle);
    cl_program real = make(context->real, code);
    Recorder::instance().note_outcome("the call that creates a program", *code);
    if (real == nullptr) return nullptr;
    const auto program = make_ref<Program>(real, context);
    describe(*program);
    return publish(program);
  });
}

cl_program create_with_source(cl_context context, cl_uint count, const char** strings, const size_t* lengths,
                              cl_int* code_ret) {
  return create(
      context, code_ret,
      [&](cl_context real, cl_int* code) {
        return driver(real).clCreateProgramWithSource(real, count, strings, lengths, code);
      },
      [&](Program& program) {
        std::string& source = program.source.emplace();
        for (cl_uint index = 0; index < count; ++index) {
          const size_t most = lengths != nullptr && lengths[index] != 0 ? lengths[index] : SIZE_MAX;
          source.append(strings[index], strnlen(strings[index], most));
        }
      });
}

cl_program create_with_binary(cl_context context, cl_uint count, const cl_device_id* devices, const size_t* sizes,
                              const unsigned char** binaries, cl_int* statuses, cl_int* code_ret) {
  return create(
      context, code_ret,
      [&](cl_context real, cl_int* code) {
        return driver(real).clCreateProgramWithBinary(real, count, Unwrapped(count, devices), sizes, binaries, statuses,
                                                      code);
      },
      [&](Program& program) {
        for (cl_uint index = 0; index < count; ++index) {
          SharedRecipe recipe = known_binaries->with_lock([&](auto& known) {
            const auto found = known.find(XXH3_64bits(binaries[index], sizes[index]));
            return found != known.end() ? found->second : nullptr;
          });
          if (!recipe)
            recipe = std::make_shared<Recipe>(recipe_from(Unit::Form::binary, binaries[index], sizes[index]));
          set_recipe(program, unwrap(devices[index]), recipe);
        }
      });
}

cl_program create_with_il(cl_context context, const void* il, size_t size, cl_int* code_ret) {
  return create(
      context, code_ret,
      [&](cl_context real, cl_int* code) { return driver(real).clCreateProgramWithIL(real, il, size, code); },
      [&](Program& program) {
        set_recipes(program, 0, nullptr, [&](cl_device_id) { return recipe_from(Unit::Form::intermediate, il, size); });
      });
}

cl_program create_with_built_ins(cl_context context, cl_uint count, const cl_device_id* devices, const char* names,
                                 cl_int* code_ret) {
  return create(
      context, code_ret,
      [&](cl_context real, cl_int* code) {
        return driver(real).clCreateProgramWithBuiltInKernels(real, count, Unwrapped(count, devices), names, code);
      },
      [](Program&) {});
}

cl_int specialize(cl_program handle, cl_uint id, size_t size, const void* value) {
  return guard([&] {
    const Ref<Program> program = resolve(handle);
    check(driver(program->real).clSetProgramSpecializationConstant(program->real, id, size, value));
    std::uint64_t bits = 0;
    std::memcpy(&bits, value, std::min(size, sizeof bits));
    program->constants.with_lock([&](auto& constants) { constants[id] = bits; });
    return CL_SUCCESS;
  });
}

// The driver gets no callback, so that it has finished when it returns. The application's is made after that.
cl_int conclude(const char* function, cl_int code, cl_program program, Notify notify, void* user_data) {
  Recorder::instance().note_outcome(function, code);
  const bool has_begun = code == CL_SUCCESS || code == CL_BUILD_PROGRAM_FAILURE || code == CL_COMPILE_PROGRAM_FAILURE ||
                         code == CL_LINK_PROGRAM_FAILURE;
  const sanitizers::ApplicationCode scope;
  if (has_begun && program != nullptr && notify != nullptr) notify(program, user_data);
  return code;
}

cl_int build(cl_program handle, cl_uint count, const cl_device_id* devices, const char* options, Notify notify,
             void* user_data) {
  return guard([&] {
    const Ref<Program> program = resolve(handle);
    const cl_int code = driver(program->real)
                            .clBuildProgram(program->real, count, Unwrapped(count, devices), options, nullptr,
                                            notify != nullptr ? nullptr : user_data);
    if (code == CL_SUCCESS)
      set_recipes(*program, count, devices,
                  [&](cl_device_id device) { return compiled(*program, device, options, {}); });
    return conclude("clBuildProgram", code, handle, notify, user_data);
  });
}

cl_int compile(cl_program handle, cl_uint count, const cl_device_id* devices, const char* options, cl_uint header_count,
               const cl_program* headers, const char** names, Notify notify, void* user_data) {
  return guard([&] {
    const Ref<Program> program = resolve(handle);
    const cl_int code = driver(program->real)
                            .clCompileProgram(program->real, count, Unwrapped(count, devices), options, header_count,
                                              Unwrapped(header_count, headers), names, nullptr,
                                              notify != nullptr ? nullptr : user_data);
    if (code == CL_SUCCESS) {
      std::map<std::string, std::string> texts;
      for (cl_uint index = 0; index < header_count && program->source; ++index)
        texts.emplace(names[index], resolve(headers[index])->source.value_or(""));
      set_recipes(*program, count, devices,
                  [&](cl_device_id device) { return compiled(*program, device, options, texts); });
    }
    return conclude("clCompileProgram", code, handle, notify, user_data);
  });
}

cl_program link(cl_context context, cl_uint count, const cl_device_id* devices, const char* options,
                cl_uint input_count, const cl_program* inputs, Notify notify, void* user_data, cl_int* code_ret) {
  cl_int result = CL_SUCCESS;
  cl_program handle = create(
      context, &result,
      [&](cl_context real, cl_int* code) {
        return driver(real).clLinkProgram(real, count, Unwrapped(count, devices), options, input_count,
                                          Unwrapped(input_count, inputs), nullptr,
                                          notify != nullptr ? nullptr : user_data, code);
      },
      [&](Program& program) {
        std::vector<Ref<Program>> parts;
        parts.reserve(input_count);
        for (cl_uint index = 0; index < input_count; ++index) parts.push_back(resolve(inputs[index]));
        set_recipes(program, 0, nullptr, [&](cl_device_id device) { return linked(parts, device, options); });
      });
  if (code_ret != nullptr) *code_ret = result;
  guard([&] { return conclude("clLinkProgram", result, handle, notify, user_data); });
  return handle;
}

}  // namespace

void remember_binaries(Program& program, const unsigned char* const* binaries) {
  const std::vector<cl_device_id> devices = devices_of(program);
  const auto sizes = list_from<size_t>(driver(program.real).clGetProgramInfo, program.real, CL_PROGRAM_BINARY_SIZES);
  for (std::size_t index = 0; index < std::min(devices.size(), sizes.size()); ++index) {
    const SharedRecipe recipe = recipe_of(program, devices[index]);
    if (!recipe || binaries[index] == nullptr || sizes[index] == 0) continue;
    known_binaries->with_lock([&](auto& known) { known[XXH3_64bits(binaries[index], sizes[index])] = recipe; });
  }
}

void add_program_calls(cl_icd_dispatch& t) {
  t.clCreateProgramWithSource = create_with_source;
  t.clCreateProgramWithBinary = create_with_binary;
  t.clCreateProgramWithIL = create_with_il;
  t.clCreateProgramWithBuiltInKernels = create_with_built_ins;
  t.clSetProgramSpecializationConstant = specialize;
  t.clBuildProgram = build;
  t.clCompileProgram = compile;
  t.clLinkProgram = link;
}

}  // namespace refcl::record
