# Switching between the stacks of coroutines. The offsets are those of struct context.

        .text

# void context_switch(struct context *save, const struct context *load)
# To its caller this is a function that returns much later. It touches neither stack.
        .globl context_switch
        .type context_switch, @function
context_switch:
        .cfi_startproc
        sd ra, 0(a0)
        sd sp, 8(a0)
        sd tp, 16(a0)
        .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11
        sd s\n, 24 + 8 * \n(a0)
        fsd fs\n, 120 + 8 * \n(a0)
        .endr

        ld ra, 0(a1)
        ld sp, 8(a1)
        ld tp, 16(a1)
        .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11
        ld s\n, 24 + 8 * \n(a1)
        fld fs\n, 120 + 8 * \n(a1)
        .endr
        ret
        .cfi_endproc
        .size context_switch, . - context_switch

# The outermost frame of a new stack. It has no caller, which is where a backtrace stops.
        .globl context_start
        .type context_start, @function
context_start:
        .cfi_startproc
        .cfi_undefined ra
        jalr s1
        unimp
        .cfi_endproc
        .size context_start, . - context_start
