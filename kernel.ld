/* The kernel is loaded where OpenSBI jumps, and runs at that place in the direct map. */
OUTPUT_ARCH(riscv)
ENTRY(load_address)

load_address = 0x80200000;
direct_map = 0xffffffc000000000; /* as in arch/layout.h */

PHDRS
{
  text PT_LOAD FLAGS(5);
  data PT_LOAD FLAGS(6);
}

SECTIONS
{
  . = direct_map + load_address;

  .text : AT(load_address) {
    kernel_text = .;
    KEEP(*(.text.boot))
    *(.text .text.*)
    kernel_text_end = .;
  } :text
  .rodata : { *(.rodata .rodata.* .srodata .srodata.*) } :text

  .data : ALIGN(4096) { *(.data .data.* .sdata .sdata.* .got .got.*) } :data

  /* Empty in the first link, and filled from it in the second. */
  .symbols : ALIGN(8) { KEEP(*(.symbols)) } :data

  .bss : ALIGN(32768) {
    kernel_bss = .;
    *(.bss.stack)
    *(.sbss .sbss.* .bss .bss.*)
    . = ALIGN(4096);
    kernel_end = .;
  } :data

  /DISCARD/ : { *(.eh_frame .note .note.*) }
}
