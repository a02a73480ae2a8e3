/* A QEMU plugin that counts instructions, and models Cortex-M4 cycles, between pairs of markers.
 * docs/performance.md gives the timing table, and firmware/span.h the markers.
 *
 * For each span it writes a line "span", then "ADDRESS INSTRUCTIONS CYCLES" for each instruction that ran. */
#include "plugin.h"

enum { TAKEN_BRANCH = 2, FLOAT_DIVISION = 14, INTEGER_DIVISION = 7, FUSED = 3, DOUBLE_TRANSFER = 3 };

/* The price of a load of one register: 2 cycles, or 1 straight after another. */
enum { SINGLE_LOAD = 0 };

typedef struct Instruction {
    Code code;
    unsigned price;
    bool is_marker;
    unsigned long long runs, cycles;
    struct Instruction *older;
} Instruction;

static FILE *report;
static bool guest_is_arm;
static Instruction *newest;

static unsigned transfer_price(bool is_load) { return is_load ? SINGLE_LOAD : 1; }

static unsigned list_price(unsigned registers) { return 1 + (unsigned)__builtin_popcount(registers); }

static unsigned narrow_price(unsigned code) {
    switch (code >> 12) {
    case 0x4: return transfer_price(code & 0x800);                       /* ldr from a literal */
    case 0x5: return transfer_price((code >> 9 & 7) >= 3);               /* register offset */
    case 0x6: case 0x7: case 0x8: case 0x9: return transfer_price(code & 0x800);
    case 0xB: return (code & 0x600) == 0x400 ? list_price(code & 0x1FF) : 1; /* push, pop */
    case 0xC: return list_price(code & 0xFF);                            /* ldm, stm */
    default: return 1;
    }
}

static unsigned float_price(unsigned first, unsigned second) {
    if ((first & 0xFFE0) == 0xEC40) return 2;                            /* vmov of two registers */
    if ((first & 0xFF20) == 0xED00) return second & 0x100 ? DOUBLE_TRANSFER : transfer_price(first & 0x10);
    if ((first & 0xFE00) == 0xEC00) return 1 + (second & 0xFF);          /* vldm, vstm */
    if (second & 0x10) return 1;                                         /* vmov, vmrs */
    switch (first & 0xB0) {
    case 0x00: case 0x10: case 0x90: case 0xA0: return FUSED;            /* vmla, vfma and their negations */
    case 0x80: return FLOAT_DIVISION;
    case 0xB0: return (first & 0xF) == 1 && (second & 0xC0) == 0xC0 ? FLOAT_DIVISION : 1; /* vsqrt */
    default: return 1;
    }
}

static unsigned wide_price(unsigned first, unsigned second) {
    if ((first & 0xFE40) == 0xE800) return list_price(second);           /* ldm, stm */
    if ((first & 0xFE40) == 0xE840) return first & 0x120 ? DOUBLE_TRANSFER : 2; /* ldrd, strd; tbb, ldrex */
    if ((first & 0xFE00) == 0xF800) return transfer_price(first & 0x10);
    if ((first & 0xFFD0) == 0xFB90) return INTEGER_DIVISION;
    if ((first & 0xFC00) == 0xEC00 && (second & 0xE00) == 0xA00) return float_price(first, second);
    return 1;
}

static void write_span(void) {
    fputs("span\n", report);
    for (Instruction *each = newest; each; each = each->older) {
        if (each->runs) fprintf(report, "%u %llu %llu\n", each->code.address, each->runs, each->cycles);
        each->runs = each->cycles = 0;
    }
    fflush(report);
}

static void executed(unsigned cpu, void *record) {
    static const Instruction *previous;
    static bool in_span;
    Instruction *current = record;
    (void)cpu;
    if (current->is_marker) {
        if (in_span) write_span();
        in_span = !in_span;
    } else if (in_span) {
        current->runs++;
        current->cycles += current->price != SINGLE_LOAD ? current->price : previous->price == SINGLE_LOAD ? 1 : 2;
        if (current->code.address != previous->code.end) current->cycles += TAKEN_BRANCH;
    }
    previous = current;
}

static void translated(uint64_t id, struct qemu_plugin_tb *block) {
    (void)id;
    for (size_t index = 0; index < qemu_plugin_tb_n_insns(block); index++) {
        struct qemu_plugin_insn *guest = qemu_plugin_tb_get_insn(block, index);
        Code code = read_code(guest);
        Instruction *record = new_record(sizeof *record);
        *record = (Instruction){.code = code, .price = 1, .older = newest};
        if (guest_is_arm) record->price = is_wide(code) ? wide_price(code.first, code.second) : narrow_price(code.first);
        record->is_marker = guest_is_arm ? code.first == 0xBF40 : code.first == 0x2013 && code.second == 0x0010;
        newest = record;
        qemu_plugin_register_vcpu_insn_exec_cb(guest, executed, QEMU_PLUGIN_CB_NO_REGS, record);
    }
}

int qemu_plugin_install(uint64_t id, const struct qemu_info *info, int argc, char **argv) {
    guest_is_arm = strcmp(info->target_name, "arm") == 0;
    report = open_report(argc, argv);
    qemu_plugin_register_vcpu_tb_trans_cb(id, translated);
    return report == NULL;
}
