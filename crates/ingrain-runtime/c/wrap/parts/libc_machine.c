/* ---- The entry point, system calls and the jump, for each machine ----------------------------- */

/* The number comes last, so that the arguments are already in the registers that the kernel reads. */
long call_kernel(long a, long b, long c, long d, long e, long f, long number);

#define FUNCTION(name)                                                                                                 \
    ".text\n.globl " #name "\n.hidden " #name "\n.type " #name ", %function\n.p2align 2\n" #name ":\n"

/* clang-format off */
#if defined(__x86_64__)
enum { RELATIVE = R_X86_64_RELATIVE };
__asm__(FUNCTION(_start) "xor %ebp, %ebp; mov %rsp, %rdi; and $-16, %rsp; call start_process\n"
        FUNCTION(call_kernel) "mov %rcx, %r10; mov 8(%rsp), %rax; syscall; ret\n"
        FUNCTION(jump) "mov %rsi, %rsp; xor %edx, %edx; xor %ebp, %ebp; jmp *%rdi\n");
#elif defined(__aarch64__)
enum { RELATIVE = 1027 };
__asm__(FUNCTION(_start) "mov x29, #0; mov x30, #0; mov x0, sp; b start_process\n"
        FUNCTION(call_kernel) "mov x8, x6; svc #0; ret\n"
        FUNCTION(jump) "mov x16, x0; mov sp, x1; mov x0, #0; mov x29, #0; mov x30, #0; br x16\n");
#elif defined(__riscv) && __riscv_xlen == 64
enum { RELATIVE = 3 };
__asm__(FUNCTION(_start) "mv a0, sp; tail start_process\n"
        FUNCTION(call_kernel) "mv a7, a6; ecall; ret\n"
        FUNCTION(jump) "mv t1, a0; mv sp, a1; li a0, 0; li ra, 0; jr t1\n");
#else
#error "the stub can load programs only on x86-64, aarch64 and riscv64"
#endif
/* clang-format on */
