// The flags of open and OPEN.
#pragma once

#define O_RDONLY 0x000
#define O_WRONLY 0x001
#define O_RDWR 0x002
#define O_APPEND 0x008 // every write goes to the file's end
#define O_CREATE 0x200
#define O_TRUNC 0x400
