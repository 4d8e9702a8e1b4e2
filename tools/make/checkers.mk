# The checkers, and the gallery of bugs that shows them at work.

# The hooks run inside every acquire and release, so they make no frames of their own, and leave
# their caller's frame pointer where a backtrace will find it.
$(OUT)/obj/kernel/debug/hooks.o: FILE_CFLAGS += -fomit-frame-pointer -ffixed-s0
