// The limits that xv6 programs expect. They size their tests; the kernel never reads them.
#pragma once

#define MAXARG 32
#define MAXPATH 128
#define MAXOPBLOCKS 10
#define NINODE 50
#define USERSTACK 1 // pages
