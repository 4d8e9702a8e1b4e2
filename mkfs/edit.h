// Changes to an image in memory. The image is new, or has passed check_image.
#pragma once

#include "image.h"

// A host file on its way into the root directory.
struct source {
  const char *path;
  struct dirent entry; // its name in the image
  uint8 *data;
  size_t size;
};

// An image with an empty root directory.
void image_format(struct image *image, const char *path, uint32 mebibytes);

// Gives each source's name that source's contents, and frees any orphans. Fails, naming the file,
// if there is too little room or the name belongs to a directory or a device.
void image_update(struct image *image, const struct source *sources, int count);
