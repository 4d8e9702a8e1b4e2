# User programs, as build/user/NAME, the same in every MODE. A program is user/NAME.c or the
# folder user/NAME/, and a test program is the same under user/tests/.

USER_CFLAGS = -std=gnu99 -march=rv64gc -mabi=lp64d $(CROSS_CFLAGS) -O2 -fno-omit-frame-pointer \
  -fno-tree-loop-distribute-patterns -fno-delete-null-pointer-checks \
  -Wno-main -Wno-sign-compare -Wno-missing-field-initializers -Iuser/compat -I.

sources_in = $(sort $(wildcard $1/*.c $1/*.S))
program_sources = $(wildcard $1.c) $(call sources_in,$1)
programs_in = $(filter-out $1/lib $1/tests $1/compat,$(sort \
  $(basename $(wildcard $1/*.c)) $(patsubst %/,%,$(dir $(wildcard $1/*/*.c)))))
user_objects = $(patsubst %,$(BUILD)/obj/%.o,$(basename $1))

PROGRAM_PATHS := $(call programs_in,user)
TEST_PROGRAM_PATHS := $(call programs_in,user/tests)
PROGRAMS := $(addprefix $(BUILD)/user/,$(notdir $(PROGRAM_PATHS) $(TEST_PROGRAM_PATHS)))
USER_SOURCES := $(foreach path,$(PROGRAM_PATHS) $(TEST_PROGRAM_PATHS) user/lib user/tests/lib,\
  $(call program_sources,$(path)))
USER_LIBRARY = $(BUILD)/libuser.a
CHECK_LIBRARY = $(BUILD)/libcheck.a

NAME_CLASHES := $(filter $(notdir $(PROGRAM_PATHS)),$(notdir $(TEST_PROGRAM_PATHS)))
ifneq ($(NAME_CLASHES),)
$(error user/ and user/tests/ both have a program named $(NAME_CLASHES))
endif

.PHONY: programs
programs: $(PROGRAMS) ## build the user programs

$(BUILD)/obj/flags: FORCE
	@$(call need,$(CROSS_CC))
	@$(call remember,$(CROSS_CC) $(USER_CFLAGS))

$(BUILD)/obj/sources: FORCE
	@$(call remember,$(USER_SOURCES))

$(BUILD)/obj/%.o: %.c $(BUILD)/obj/flags
	$(call step,CC) $(CROSS_CC) $(USER_CFLAGS) $(FILE_CFLAGS) -MMD -MP -c $< -o $@

$(BUILD)/obj/%.o: %.S $(BUILD)/obj/flags
	$(call step,AS) $(CROSS_CC) $(USER_CFLAGS) -MMD -MP -c $< -o $@

$(USER_LIBRARY): $(call user_objects,$(call sources_in,user/lib))
$(CHECK_LIBRARY): $(call user_objects,$(call sources_in,user/tests/lib))
$(USER_LIBRARY) $(CHECK_LIBRARY): $(BUILD)/obj/sources
	$(call step,AR) rm -f $@ && $(CROSS_AR) rcs $@ $(filter %.o,$^)

# $(call stack_flag,SOURCES,DEFAULT). A line `// stack-size: BYTES` in a program's source
# becomes the size of its PT_GNU_STACK. With none, the kernel gives it one page.
stack_flag = $(addprefix -z stack-size=,$(firstword $(shell \
  sed -n 's|^ *// *stack-size: *\([0-9][0-9]*\)[[:space:]]*$$|\1|p' $1) $2))

# $(eval $(call user_program,OUTPUT,SOURCES[,LIBRARIES[,DEFAULT STACK SIZE]]))
define user_program
$1: $(call user_objects,$2) $3 $(USER_LIBRARY) user/user.ld
	$$(call step,LD) $$(CROSS_CC) $$(USER_CFLAGS) $$(CROSS_LDFLAGS) -T user/user.ld \
	  -z noexecstack $$(call stack_flag,$2,$4) $$(filter %.o %.a,$$^) -o $$@
-include $(patsubst %.o,%.d,$(call user_objects,$2))
endef

# usertests checks what an xv6 program sees, so it keeps xv6's stack.
test_stack = $(if $(filter user/tests/usertests,$1),,65536)
define_program = $(eval $(call user_program,$(BUILD)/user/$(notdir $1),$(call program_sources,$1),$2,$3))
$(foreach path,$(PROGRAM_PATHS),$(call define_program,$(path)))
$(foreach path,$(TEST_PROGRAM_PATHS),\
  $(call define_program,$(path),$(CHECK_LIBRARY),$(call test_stack,$(path))))
-include $(wildcard $(BUILD)/obj/user/lib/*.d $(BUILD)/obj/user/tests/lib/*.d)
