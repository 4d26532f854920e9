#include "runtime/core/memory/addressed_buffers.hpp"

#include <functional>
#include <map>
#include <memory>

namespace refcl {
namespace {

struct Entry {
  Memory* buffer;
  const std::byte* end;
};

// Buffers with CL_MEM_USE_HOST_PTR can have the same address.
using ByAddress = std::multimap<const void*, Entry, std::greater<>>;

// Attached to the context. A buffer's attachments end after it has let go of its context, so they share the table.
using Table = std::shared_ptr<Guarded<ByAddress>>;

// Attached to the buffer.
class Listing {
 public:
  Listing(Table table, Memory& buffer) : table_(std::move(table)) {
    place_ = table_->with_lock([&](ByAddress& buffers) {
      return buffers.emplace(buffer.data(), Entry{&buffer, buffer.data() + buffer.size()});
    });
  }
  ~Listing() {
    table_->with_lock([&](ByAddress& buffers) { buffers.erase(place_); });
  }
  Listing(const Listing&) = delete;
  Listing& operator=(const Listing&) = delete;

 private:
  const Table table_;
  ByAddress::iterator place_;
};

}  // namespace

void publish_address(Buffer& buffer) {
  const Table& table = buffer.context().attachments().get<Table>(std::make_shared<Guarded<ByAddress>>());
  buffer.attachments().get<Listing>(table, buffer);
}

bool has_published_address(const Memory& buffer) { return buffer.attachments().find<Listing>() != nullptr; }

Ref<Memory> find_addressed_buffer(const Context& context, const void* address) {
  const Table* table = context.attachments().find<Table>();
  if (table == nullptr) return nullptr;
  return (*table)->with_lock([&](const ByAddress& buffers) -> Ref<Memory> {
    for (auto below = buffers.lower_bound(address); below != buffers.end() && address <= below->second.end; ++below) {
      if (below->second.buffer->try_add_reference()) return Ref<Memory>::adopt(below->second.buffer);
    }
    return nullptr;
  });
}

}  // namespace refcl
