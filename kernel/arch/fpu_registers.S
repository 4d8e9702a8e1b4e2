// Moves the floating-point registers to and from a struct fpu.

.macro each_register instruction
        .irp n, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15
        \instruction f\n, 8 * \n(a0)
        .endr
        .irp n, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31
        \instruction f\n, 8 * \n(a0)
        .endr
.endm

        .text
        .globl fpu_registers_store
        .type fpu_registers_store, @function
fpu_registers_store:
        each_register fsd
        frcsr t0
        sd t0, 8 * 32(a0)
        ret

        .globl fpu_registers_load
        .type fpu_registers_load, @function
fpu_registers_load:
        each_register fld
        ld t0, 8 * 32(a0)
        fscsr t0
        ret
