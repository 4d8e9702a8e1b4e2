// A program's first instructions. The kernel has put argc in a0 and argv in a1.

	.text
	.weak __global_pointer$
	.globl _start
	.type _start, @function
_start:
	.cfi_startproc
	.cfi_undefined ra // backtraces end here
	.option push
	.option norelax // or the linker would compute gp from gp
	lla gp, __global_pointer$
	.option pop
	call main
	call exit
	.cfi_endproc
	.size _start, . - _start
