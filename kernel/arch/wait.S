// The kernel's one wfi. It is the last instruction of a page so that replays survive breakpoints:
// QEMU's clock charges for the whole translated block around a wfi, though the rest has not run,
// and a breakpoint nearby cuts blocks short. A page's end is always a block's end.
#include "arch/layout.h"

        .cfi_sections .debug_frame
        .section .text.wait, "ax"
        .option norelax
        .balign PAGE_SIZE
        .skip PAGE_SIZE - 4
        .globl hart_wait
        .type hart_wait, @function
hart_wait:
        .cfi_startproc
        wfi
        ret
        .cfi_endproc
