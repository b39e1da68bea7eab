/* ---- Wrappers that end in a jump to the loader -----------------------------------------------
 *
 * The loader takes the RUNPATH and the namespace of whoever called it, and starts RTLD_NEXT there. So it must be reached
 * by a jump, which leaves the caller's return address in place, however this file is compiled.
 *
 * WRAP_LOADER starts a definition. Its `binding` is global or weak, and `attributes` apply to the body. There CALLER is
 * that return address, and JUMP(real, arguments) leaves.
 */

#ifndef INGRAIN_WRAP
#ifndef __powerpc64__

#ifndef __clang__
#if __GNUC__ >= 7
#define NOT_PROFILED __no_instrument_function__, __no_profile_instrument_function__
#else
#define NOT_PROFILED __no_instrument_function__
#endif
#define ENDS_IN_JUMP __attribute__((__optimize__("O2", "optimize-sibling-calls"), __no_sanitize_thread__, NOT_PROFILED))
#define JUMP(real, ...) return real(__VA_ARGS__)
#else
#if __clang_major__ < 13
#error "compile this file with GCC, or with clang 13 or later"
#endif
#define ENDS_IN_JUMP
#define JUMP(real, ...) __attribute__((__musttail__)) return real(__VA_ARGS__)
#endif

#define CALLER __builtin_return_address(0)
#define BINDING_global
#define BINDING_weak WEAK
#define WRAP_LOADER(binding, attributes, name, parameters)                                                             \
    WRAP(BINDING_##binding ENDS_IN_JUMP attributes void *, name, parameters)

#elif _CALL_ELF == 2

/* On POWER no compiler jumps into another library, as a caller in the same object expects its TOC pointer back. So the
 * wrapper is assembly, which calls the body in C and then makes the jump that the body has noted here. */
typedef struct loader_call {
    const void *caller;
    uintptr_t is_local; /* The caller is in our own object, so a plain call does what a jump would. */
    uintptr_t target;   /* With 0, the body's result is returned. */
    uintptr_t arguments[3];
} loader_call;

#define CALLER call->caller
#define NOTE_JUMP(real, a, b, c, ...)                                                                                  \
    (call->target = (uintptr_t)real, call->arguments[0] = (uintptr_t)(a), call->arguments[1] = (uintptr_t)(b),         \
     call->arguments[2] = (uintptr_t)(c), (void *)0)
#define JUMP(real, ...) return call->is_local ? real(__VA_ARGS__) : NOTE_JUMP(real, __VA_ARGS__, 0, 0)

/* clang-format off */
#define LOADER_ENTRY(binding, name, entry, body)                                                                       \
    ".pushsection .text; .p2align 4; ." binding " " name "; .type " name ", @function\n"                               \
    ".global " entry "; .hidden " entry "\n"                                                                           \
    /* The global entry point takes 16 bytes, and the local one follows. Each puts is_local in r11. */                 \
    entry ": " name ": .cfi_startproc\n"                                                                               \
    "   addis 2, 12, .TOC. - " entry "@ha; addi 2, 2, .TOC. - " entry "@l; li 11, 0; b 1f\n"                           \
    "   .localentry " name ", 16; li 11, 1\n"                                                                          \
    /* The loader_call lies at 32(1), above the frame's header. */                                                     \
    "1: mflr 0; std 0, 16(1); stdu 1, -80(1); .cfi_def_cfa_offset 80; .cfi_offset lr, 16\n"                            \
    "   std 0, 32(1); std 11, 40(1); li 0, 0; std 0, 48(1)\n"                                                          \
    "   mr 6, 5; mr 5, 4; mr 4, 3; addi 3, 1, 32; bl " body "; nop\n"                                                  \
    "   ld 0, 96(1); mtlr 0; ld 12, 48(1); cmpdi 12, 0; beq 2f\n"                                                      \
    "   ld 3, 56(1); ld 4, 64(1); ld 5, 72(1); mtctr 12\n"                                                             \
    "2: addi 1, 1, 80; .cfi_def_cfa_offset 0; beqlr; bctr; .cfi_endproc\n"                                             \
    ".size " name ", . - " name "; .popsection"
/* clang-format on */

#define WITH_CALL_FIRST(...) (loader_call * call, __VA_ARGS__)
#define WRAP_LOADER(binding, attributes, name, parameters)                                                             \
    __asm__(LOADER_ENTRY(#binding, #name, "ingrain_own_" #name, "ingrain_body_" #name));                               \
    INGRAIN_EXTERN_C_ HIDDEN void *ingrain_own_##name parameters;                                                      \
    INGRAIN_EXTERN_C_ HIDDEN void *ingrain_body_##name WITH_CALL_FIRST parameters;                                     \
    LIST_WRAPPER(ingrain_own_##name, #name)                                                                            \
    __attribute__((__used__)) attributes void *ingrain_body_##name WITH_CALL_FIRST parameters

#else
#error "with the ELFv1 ABI, link statically, and give the compiler @ingrain_intercept.flags"
#endif
#endif
