/* A QEMU plugin that measures how much stack each tensor_* call of a Cortex-M program touches.
 * It writes "FUNCTION BYTES" whenever a call goes deeper than that function has gone before. */
#include "plugin.h"

/* An access this far below a call's first push is taken for stack. Programs keep their data much lower. */
enum { STACK_REACH = 65536 };

typedef struct {
    Code code;
    const char *function; /* NULL outside the public functions */
    uint32_t deepest;     /* of the calls that began here */
    bool is_call, is_push;
} Instruction;

static FILE *report;

static struct {
    Instruction *entry; /* NULL between calls */
    uint32_t return_address, top, bottom;
} call;

static void accessed(unsigned cpu, uint32_t kind, uint64_t wide_address, void *record) {
    uint32_t address = (uint32_t)wide_address;
    (void)cpu, (void)kind;
    if (!call.entry) return;
    if (((const Instruction *)record)->is_push && address + 4 > call.top) call.top = address + 4;
    if (address < call.top && call.top - address <= STACK_REACH && address < call.bottom) call.bottom = address;
}

static void finish_call(void) {
    uint32_t depth = call.top ? call.top - call.bottom : 0;
    if (depth > call.entry->deepest) {
        call.entry->deepest = depth;
        fprintf(report, "%s %u\n", call.entry->function, depth);
        fflush(report);
    }
    call.entry = NULL;
}

static void executed(unsigned cpu, void *record) {
    static const Instruction *previous;
    Instruction *current = record;
    (void)cpu;
    if (call.entry && current->code.address == call.return_address) {
        finish_call();
    } else if (!call.entry && current->function && previous->is_call) {
        call.entry = current;
        call.return_address = previous->code.end;
        call.top = 0;
        call.bottom = UINT32_MAX;
    }
    previous = current;
}

static void translated(uint64_t id, struct qemu_plugin_tb *block) {
    (void)id;
    for (size_t index = 0; index < qemu_plugin_tb_n_insns(block); index++) {
        struct qemu_plugin_insn *guest = qemu_plugin_tb_get_insn(block, index);
        const char *symbol = qemu_plugin_insn_symbol(guest);
        Code code = read_code(guest);
        Instruction *record = new_record(sizeof *record);
        record->code = code;
        record->function = symbol && strncmp(symbol, "tensor_", 7) == 0 ? symbol : NULL;
        record->is_call = (code.first & 0xFF87) == 0x4780 || (code.first >> 11 == 0x1E && (code.second & 0xD000) == 0xD000);
        record->is_push = (code.first & 0xFE00) == 0xB400 || code.first == 0xE92D;
        qemu_plugin_register_vcpu_insn_exec_cb(guest, executed, QEMU_PLUGIN_CB_NO_REGS, record);
        qemu_plugin_register_vcpu_mem_cb(guest, accessed, QEMU_PLUGIN_CB_NO_REGS, QEMU_PLUGIN_MEM_RW, record);
    }
}

int qemu_plugin_install(uint64_t id, const struct qemu_info *info, int argc, char **argv) {
    (void)info;
    report = open_report(argc, argv);
    qemu_plugin_register_vcpu_tb_trans_cb(id, translated);
    return report == NULL;
}
