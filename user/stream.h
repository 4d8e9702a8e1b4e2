// Reading and printing that park only the calling coroutine.
// A timeout is in nanoseconds and covers the whole call. FOREVER means none.
#pragma once

// Reads n bytes. If the input ends, fails or times out first, gives the count so far,
// or the error if there is none.
long await_read_exactly(int fd, void *buf, long n, long timeout);

// Writes n bytes and gives n, or the error that stopped it, whatever went out before.
long await_write_all(int fd, const void *buf, long n, long timeout);

// Prints with a single write, so that coroutines never mix their output. The length, or an error.
long await_printf(int fd, const char *format, ...) __attribute__((format(printf, 2, 3)));

struct line_reader {
  int fd;
  char *buf;
  long size;
  long start, end; // buf[start..end) has been read and not yet handed out
};

struct line {
  char *text;   // in the reader's buffer until the next line_read; ends with a zero byte
  long length;  // without the LF or CRLF, which is removed
  int complete; // 0 if no newline came: the input ended, or the rest follows as another line
};

// Lines of up to size - 1 bytes, newline included, will come whole. The size is 2 or more.
void line_reader_init(struct line_reader *reader, int fd, char *buf, long size);

// 1 for a line, 0 at the end, or an error. After an error, a timeout included, the part of a
// line that has come is kept for the next call.
long line_read(struct line_reader *reader, struct line *line, long timeout);
