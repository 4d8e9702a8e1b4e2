/* A user program: code and constants from address 0, then data from a page boundary. */
OUTPUT_ARCH(riscv)
ENTRY(_start)
EXTERN(_start)

SECTIONS
{
  . = 0;
  .text : {
    /* The library's entry code goes first, so that no program's function is at null. */
    *libuser.a:*start*.o(.text .text.*)
    *(.text .text.*)
  }
  .rodata : { *(.rodata .rodata.* .srodata .srodata.*) }

  . = ALIGN(4096);
  .data : { *(.data .data.* .sdata .sdata.* .got .got.*) }
  .bss : { *(.sbss .sbss.* .bss .bss.*) }
  PROVIDE(end = .);

  /DISCARD/ : { *(.eh_frame .comment .note.*) }
}
