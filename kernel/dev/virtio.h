// The driver for a virtio 1.x block device on the MMIO transport. Only disk.c calls it.
#pragma once

#include "arch/machine.h"
#include "dev/disk.h"

// The first block device, of whatever version, or null.
const struct device *virtio_find_disk(void);

// Returns null, or why the device cannot be used.
MUST_USE const char *virtio_init(const struct device *device, uint64 *blocks);

void virtio_submit(struct disk_request *request);
