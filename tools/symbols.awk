# Turns the output of `nm -n` into the assembly source of the kernel's table of functions:
# kernel_symbols, an array of {address, name} sorted by address, and kernel_symbol_count.

BEGIN { count = 0 }

$2 ~ /^[tTW]$/ && $3 !~ /^[.$]/ {
  sub(/\..*/, "", $3) # the compiler's copies, such as sleep.part.0, keep the source's name
  address[count] = $1
  name[count++] = $3
}

END {
  print ".section .symbols, \"a\""
  print ".balign 8"
  print ".globl kernel_symbol_count, kernel_symbols"
  print "kernel_symbol_count: .quad " count
  print "kernel_symbols:"
  for (i = 0; i < count; i++)
    print ".quad 0x" address[i] ", .Lname" i
  for (i = 0; i < count; i++)
    print ".Lname" i ": .asciz \"" name[i] "\""
  print ".section .note.GNU-stack, \"\", @progbits"
}
