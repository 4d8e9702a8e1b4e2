// The kernel's headers and the C library's cannot share a file. These calls pass between the two.
#pragma once

// In stand_ins.c: mounts the disk, and makes what that changed durable.
void kernel_run(void);

// In main.c.
void *host_allocate(unsigned long size);
void host_free(void *memory);
_Noreturn void host_exit(int status);
unsigned long host_disk_size(void);
void host_disk_read(unsigned block, void *data);
void host_disk_write(unsigned block, const void *data);
void host_disk_flush(void);
