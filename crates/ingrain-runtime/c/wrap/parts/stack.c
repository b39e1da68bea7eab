/* ---- The new stack, and the jump to the loader ------------------------------------------------
 *
 *     argc | argv | NULL | envp | NULL | auxiliary vector | the arguments' text | the environment's text
 *
 * The texts follow each other with no gap, as the kernel leaves them. Programs that set their title rely on that.
 */

#ifdef INGRAIN_WRAP_LOADS

#include <sys/prctl.h>

/* The kernel's struct prctl_mm_map, which older headers lack. */
enum { SET_MM = 35, SET_MM_MAP = 14 };
typedef struct process_layout {
    uint64_t code[2], data[2], heap[2], stack, arguments[2], environment[2];
    const Elf64_auxv_t *auxiliary;
    uint32_t auxiliary_size, program_descriptor;
} process_layout;

typedef struct entry_state {
    image program, loader;
    uintptr_t headers, header_count, program_entry, loader_entry;
    handover *for_library;
    int needs_executable_stack;
} entry_state;

static size_t text_size(const text_list *list) {
    size_t size = 0;
    for (size_t at = 0; at < list->count; at++) size += strlen(list->items[at]) + 1;
    return size;
}

/* Writes the list's pointers at `*words` and its texts at `text`. Returns the end of the texts. */
static char *lay_out(const text_list *list, uintptr_t **words, char *text) {
    for (size_t at = 0; at < list->count; at++) {
        const size_t size = strlen(list->items[at]) + 1;
        *(*words)++ = (uintptr_t)memcpy(text, list->items[at], size);
        text += size;
    }
    *(*words)++ = 0;
    return text;
}

static uint64_t auxiliary_value(const Elf64_auxv_t *own, const entry_state *state) {
    switch (own->a_type) {
    case AT_PHDR: return state->headers;
    case AT_PHNUM: return state->header_count;
    case AT_ENTRY: return state->program_entry;
    case AT_BASE: return state->loader.bias;
    case AT_EXECFN: return (uintptr_t)state->for_library->program;
    default: return own->a_un.a_val;
    }
}

__attribute__((__noreturn__)) static void enter(const command *run, const entry_state *state) {
    size_t own_count = 0;
    while (auxiliary_vector[own_count].a_type != AT_NULL) own_count++;
    const size_t word_count = 3 + run->arguments.count + run->environment.count + 2 * (own_count + 2);
    const size_t size = word_count * sizeof(uintptr_t) + text_size(&run->arguments) + text_size(&run->environment);
    __attribute__((__aligned__(16))) uintptr_t stack[size / sizeof(uintptr_t) + 2];

    uintptr_t *words = stack;
    *words++ = run->arguments.count;
    char *arguments = (char *)(stack + word_count), *environment = lay_out(&run->arguments, &words, arguments);
    char **variables = (char **)words;
    const char *end = lay_out(&run->environment, &words, environment);
    if (loaders_preloads) {
        state->for_library->preload_slot = &variables[preload_position];
        state->for_library->preload_variable = variables[preload_position];
        variables[preload_position] = (char *)loaders_preloads;
    }
    Elf64_auxv_t *auxiliary = (Elf64_auxv_t *)words;
    for (size_t at = 0; at < own_count; at++)
        auxiliary[at] = (Elf64_auxv_t){auxiliary_vector[at].a_type, {auxiliary_value(&auxiliary_vector[at], state)}};
    auxiliary[own_count] = (Elf64_auxv_t){AT_HANDOVER, {(uintptr_t)state->for_library}};
    auxiliary[own_count + 1] = (Elf64_auxv_t){AT_NULL, {0}};

    /* For ps, debuggers and /proc/self/cmdline. A kernel without checkpoints refuses, and goes on showing APP's. */
    const uint64_t heap = (uint64_t)syscall(SYS_brk, 0);
    const process_layout layout = {
        .code = {state->program.start, state->program.end},
        .data = {state->program.end, state->program.end},
        .heap = {heap, heap},
        .stack = (uintptr_t)stack,
        .arguments = {(uintptr_t)arguments, (uintptr_t)environment},
        .environment = {(uintptr_t)environment, (uintptr_t)end},
        .auxiliary = auxiliary,
        .auxiliary_size = (uint32_t)(own_count * sizeof *auxiliary),
        .program_descriptor = UINT32_MAX,
    };
    syscall(SYS_prctl, SET_MM, SET_MM_MAP, &layout, sizeof layout, 0L);
    if (state->needs_executable_stack)
        mprotect((void *)page_start((uintptr_t)end), 1, PROT_READ | PROT_WRITE | PROT_EXEC | PROT_GROWSDOWN);
    jump(state->loader_entry, stack);
}

#endif
