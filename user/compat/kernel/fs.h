// The file system constants that xv6 programs expect. The sizes are xv6's, not Rouse's.
#pragma once

#include "kernel/dirent.h"

#define BSIZE 1024
#define MAXFILE 268 // blocks
