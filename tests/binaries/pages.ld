/* Code at address 0, and data from the next page. */
SECTIONS {
  . = 0;
  .text : { *(.text .text.*) *(.rodata .rodata.* .srodata .srodata.*) }
  . = ALIGN(4096);
  .data : { *(.data .data.* .sdata .sdata.*) }
  .bss : { *(.sbss .sbss.*) *(.bss .bss.*) }
}
