// ELF files built in memory, and the puppet: a tiny program to put in them.
//
// The puppet reports the registers that it started with, then makes whatever calls its parent
// sends it. A test can so look around inside a freshly loaded program. The puppet runs at any
// address, and needs neither data nor a stack.
#pragma once

#include "support.h"

#define PT_LOAD 1
#define PT_NOTE 4
#define PT_GNU_STACK 0x6474e551
#define PT_RISCV_ATTRIBUTES 0x70000003
#define PF_X 1
#define PF_W 2
#define PF_R 4

struct elf_segment {
  uint32 type, flags;
  uint64 offset, address, physical_address, file_size, memory_size, alignment;
};

struct elf_file {
  char magic[4];
  uint8 word_size, byte_order, ident_version, ident_rest[9];
  uint16 type, machine;
  uint32 version;
  uint64 entry, segments_offset, sections_offset;
  uint32 flags;
  uint16 header_size, segment_size, segment_count, section_size, section_count, section_names;

  struct elf_segment segments[6];
  char code[512];          // at an offset that is not page-aligned
  char data[2 * PAGE + 9]; // pattern 0
};

#define ELF_OFFSET(field) __builtin_offsetof(struct elf_file, field)

// Resets and returns the one file under construction. Its only segment is the puppet's code,
// read-only at address 0.
struct elf_file *elf_new_puppet(void);
struct elf_file *elf_new_quitter(void); // the same, but it only exits with 0
// The segment's file bytes are the start of data.
struct elf_segment *elf_add(struct elf_file *elf, uint32 type, uint32 flags, uint64 address,
                            uint64 file_size, uint64 memory_size);
void elf_save(const struct elf_file *elf, const char *path);
void elf_save_prefix(const struct elf_file *elf, const char *path, int size);

struct puppet {
  int pid;
  int commands, replies;
  struct pipe_ends data; // open in both processes
  struct {
    uint64 a0, a1, sp;
    uint64 old_break;  // the puppet keeps the page above this for itself
    uint64 float_bits; // the OR of fcsr and every floating-point register
  } entry;
};

struct puppet puppet_start(const char *path, char **argv); // a null argv means just the path
void puppet_stop(struct puppet *puppet);
long puppet_call(struct puppet *puppet, long number, long a0, long a1, long a2);
void puppet_peek(struct puppet *puppet, uint64 address, void *buffer, int n);
int puppet_can_read(struct puppet *puppet, uint64 address);  // through a call
int puppet_can_write(struct puppet *puppet, uint64 address); // likewise; overwrites the byte
int puppet_dies_of(struct puppet *puppet, enum access access, uint64 address); // stops it anyway

// Tries an exec in a child, since a test that became another program would seem to pass.
// The child has neither descriptor 0 nor 1, so a puppet exits at once.
#define REFUSED 99 // the child's status if exec returned -1
int exec_in_child(const char *path, char **argv);
int exec_is_refused(const char *path, char **argv);
