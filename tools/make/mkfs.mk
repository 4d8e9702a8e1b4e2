# mkfs and fsck, which run on the host. docs/disk.md describes them.

DISK_TOOL_SOURCES = mkfs/host.c mkfs/image.c mkfs/check.c
DISK_TOOL_HEADERS = $(wildcard mkfs/*.h) kernel/disk_format.h kernel/dirent.h kernel/types.h

$(BUILD)/mkfs: mkfs/mkfs.c mkfs/edit.c
$(BUILD)/fsck: mkfs/fsck.c
$(BUILD)/mkfs $(BUILD)/fsck: $(DISK_TOOL_SOURCES) $(DISK_TOOL_HEADERS)
	$(call step,HOSTCC) $(HOSTCC) $(HOST_CFLAGS) -o $@ $(filter %.c,$^)

.PHONY: fsck
fsck: $(BUILD)/fsck ## check your disk image
	@$(BUILD)/fsck $(call quote,$(FS))
