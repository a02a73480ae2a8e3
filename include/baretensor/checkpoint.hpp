// Checkpoints of a planned graph, in NOR flash.
#ifndef TENSOR_BARETENSOR_CHECKPOINT_HPP
#define TENSOR_BARETENSOR_CHECKPOINT_HPP

#include "graph.hpp"

namespace baretensor {

/** A region of flash that checkpoints go round. A note is any plain value of your own, such as the epoch. */
class Checkpoints {
    template <class Note> using IfNote = std::enable_if_t<std::is_trivially_copyable_v<Note> && !std::is_pointer_v<Note>, Status>;

  public:
    /**
     * `driver` must outlive this. Its members are those of `tensor_flash_t`, which gives their rules:
     *
     *     uint32_t read_bytes, program_bytes, erase_bytes;
     *     bool read(uint32_t offset, void *data, size_t bytes);
     *     bool program(uint32_t offset, const void *data, size_t bytes);
     *     bool erase(uint32_t offset, size_t bytes);
     */
    template <class Driver> Checkpoints(Driver &driver, uint32_t region_offset, uint32_t region_bytes) {
        tensor_flash_init(&flash_, sizeof flash_);
        flash_.context = &driver;
        flash_.read = [](void *context, uint32_t offset, void *data, size_t length) -> bool {
            return static_cast<Driver *>(context)->read(offset, data, length);
        };
        flash_.program = [](void *context, uint32_t offset, const void *data, size_t length) -> bool {
            return static_cast<Driver *>(context)->program(offset, data, length);
        };
        flash_.erase = [](void *context, uint32_t offset, size_t length) -> bool {
            return static_cast<Driver *>(context)->erase(offset, length);
        };
        flash_.offset = region_offset, flash_.bytes = region_bytes;
        flash_.read_bytes = driver.read_bytes, flash_.program_bytes = driver.program_bytes, flash_.erase_bytes = driver.erase_bytes;
    }
    explicit Checkpoints(const tensor_flash_t &flash) : flash_(flash) {}

    const tensor_flash_t *c() const { return &flash_; }

    /** The size of each checkpoint. Half of the region's erase blocks must hold it. */
    static Status bytes(const Graph &graph, size_t note_bytes, size_t &checkpoint_bytes) {
        return tensor_checkpoint_bytes(graph.c(), note_bytes, &checkpoint_bytes);
    }

    Status save(Graph &graph) { return save(graph, nullptr, 0); }
    template <class Note> IfNote<Note> save(Graph &graph, const Note &note) { return save(graph, &note, sizeof note); }
    Status save(Graph &graph, const void *note, size_t note_bytes) { return tensor_checkpoint_save(c(), graph.c(), note, note_bytes); }

    Status restore(Graph &graph) { return tensor_checkpoint_restore(c(), graph.c(), nullptr, 0, nullptr); }
    /** A saved note that is shorter leaves the rest of `note` as it was. */
    template <class Note> IfNote<Note> restore(Graph &graph, Note &note) {
        return tensor_checkpoint_restore(c(), graph.c(), &note, sizeof note, nullptr);
    }
    Status restore(Graph &graph, void *note, size_t note_bytes, size_t &saved_note_bytes) {
        return tensor_checkpoint_restore(c(), graph.c(), note, note_bytes, &saved_note_bytes);
    }

    /** Restores the tensors whose names and shapes match, whatever model saved them. `restored` gets how many. */
    Status restore_by_name(Graph &graph, size_t &restored) {
        return tensor_checkpoint_restore_by_name(c(), graph.c(), nullptr, nullptr, &restored);
    }
    /** `skipped(const char *name, uint32_t reason)` hears of each of the others. */
    template <class Skipped> Status restore_by_name(Graph &graph, size_t &restored, Skipped &&skipped) {
        auto *target = &skipped;
        tensor_skipped_t pass_on = [](void *context, const char *name, uint32_t reason) {
            (**static_cast<decltype(target) *>(context))(name, reason);
        };
        return tensor_checkpoint_restore_by_name(c(), graph.c(), pass_on, &target, &restored);
    }

    Status clear() { return tensor_checkpoint_clear(c()); }

  private:
    tensor_flash_t flash_;
};

} // namespace baretensor

#endif
