/* The part of QEMU's plugin interface that the plugins here use: version 1, as in QEMU 7.2 to 8.2.
 * Debian ships no header for it. */
#ifndef PLUGIN_H
#define PLUGIN_H

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct qemu_plugin_tb;
struct qemu_plugin_insn;
struct qemu_info {
    const char *target_name;
};

enum { QEMU_PLUGIN_CB_NO_REGS = 0, QEMU_PLUGIN_MEM_RW = 3 };

void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*translated)(uint64_t, struct qemu_plugin_tb *));
void qemu_plugin_register_vcpu_insn_exec_cb(struct qemu_plugin_insn *, void (*)(unsigned, void *), int, void *);
void qemu_plugin_register_vcpu_mem_cb(struct qemu_plugin_insn *, void (*)(unsigned, uint32_t, uint64_t, void *),
                                      int, int, void *);
size_t qemu_plugin_tb_n_insns(const struct qemu_plugin_tb *);
struct qemu_plugin_insn *qemu_plugin_tb_get_insn(const struct qemu_plugin_tb *, size_t);
const void *qemu_plugin_insn_data(const struct qemu_plugin_insn *);
size_t qemu_plugin_insn_size(const struct qemu_plugin_insn *);
uint64_t qemu_plugin_insn_vaddr(const struct qemu_plugin_insn *);
const char *qemu_plugin_insn_symbol(const struct qemu_plugin_insn *);

int qemu_plugin_version = 1;

/* An instruction as the guest holds it. The second halfword means nothing in a narrow one. */
typedef struct {
    uint32_t address, end;
    uint16_t first, second;
} Code;

/* The length is by Thumb's rule. QEMU's own is too long near the end of a page, where it reads ahead. */
static inline Code read_code(const struct qemu_plugin_insn *instruction) {
    uint16_t halves[2] = {0, 0};
    size_t size = qemu_plugin_insn_size(instruction);
    uint32_t address = (uint32_t)qemu_plugin_insn_vaddr(instruction);
    memcpy(halves, qemu_plugin_insn_data(instruction), size < sizeof halves ? size : sizeof halves);
    return (Code){address, address + (halves[0] >= 0xE800 ? 4 : 2), halves[0], halves[1]};
}

static inline bool is_wide(Code code) { return code.end - code.address == 4; }

/* Records live as long as QEMU does. */
static inline void *new_record(size_t size) {
    void *record = calloc(1, size);
    if (!record) abort();
    return record;
}

/* Opens the file that the plugin's one argument, out=FILE, names. */
static inline FILE *open_report(int argc, char **argv) {
    FILE *report = argc == 1 && strncmp(argv[0], "out=", 4) == 0 ? fopen(argv[0] + 4, "w") : NULL;
    if (!report) fputs("this plugin needs out=FILE, naming a file that it can write\n", stderr);
    return report;
}

#endif
