// The redo log. disk_format.h gives the four steps of a commit.
//
// A changed buffer stays in the cache until its group is committed, and is written to its slot and
// its home straight from there. The committer holds the transaction lock, so nothing changes under
// the disk; reads go on meanwhile. The committer is whoever next gets that lock once a commit is
// due. The log's own thread sees to it that somebody does.
#include "fs/log.h"

#include "arch/clock.h"
#include "async/executor.h"
#include "fs/recovery.h"
#include "lib/string.h"
#include "sched/sleep.h"
#include "sched/sleeplock.h"
#include "sched/thread.h"
#include "sched/timer.h"
#include "sync/printf.h"

#define COMMIT_DELAY (100 * MILLISECOND)

struct disk_superblock superblock;

static struct {
  struct sleeplock lock; // held throughout a transaction or a commit; guards the rest
  bool changed;          // by this transaction
  bool record_torn;      // as found by log_load
  uint32 count;
  struct buffer *buffers[DISK_LOG_SLOTS_MAX];
  struct disk_request requests[DISK_LOG_SLOTS_MAX + 1];
  union {
    struct disk_commit record;
    char record_block[DISK_BLOCK_SIZE];
  };
} group;

// Groups are numbered from 1.
static struct {
  struct spinlock lock; // guards the rest
  uint64 newest;        // the last group to have a change in it
  int64 deadline;       // for committing that one
  uint64 wanted;        // the last that should be committed now
  uint64 durable;       // the last that has been
  bool failed;
  struct channel work;      // newest or wanted has risen
  struct channel committed; // durable has risen, or the log has failed
} log;

static struct thread log_thread;
static struct executor log_executor;

int log_fail(const char *cause)
{
  acquire(&log.lock);
  bool is_first = !log.failed;
  log.failed = true;
  wakeup(&log.committed);
  release(&log.lock);
  if (is_first)
    printf("disk: %s; refusing further changes\n", cause);
  return -EIO;
}

static void request_set(uint32 index, uint32 block, void *data)
{
  group.requests[index] =
      (struct disk_request){.operation = DISK_WRITE, .block = block, .data = data};
}

// Does the first count writes, all at once, and then makes them durable.
static int requests_write_and_flush(uint32 count)
{
  int error = disk_run(group.requests, count);
  if (error)
    return error;
  group.requests[0] = (struct disk_request){.operation = DISK_FLUSH};
  return disk_run(group.requests, 1);
}

// Steps 1 and 2.
static int group_write_slots(void)
{
  struct disk_commit *record = &group.record;

  *record = (struct disk_commit){.magic = DISK_COMMIT_MAGIC, .count = group.count};
  for (uint32 i = 0; i < group.count; i++)
    record->homes[i] = group.buffers[i]->block;
  record->checksum = disk_commit_checksum(record);
  for (uint32 i = 0; i < group.count; i++) {
    record->checksum = disk_checksum(record->checksum, group.buffers[i]->data, DISK_BLOCK_SIZE);
    request_set(i, superblock.log_start + 1 + i, group.buffers[i]->data);
  }
  request_set(group.count, superblock.log_start, record);
  return requests_write_and_flush(group.count + 1);
}

// Steps 3 and 4. After an error the buffers stay, being newer than the disk.
static int group_write_homes(void)
{
  for (uint32 i = 0; i < group.count; i++)
    request_set(i, group.buffers[i]->block, group.buffers[i]->data);
  int error = requests_write_and_flush(group.count);
  if (error)
    return error;

  for (uint32 i = 0; i < group.count; i++) {
    group.buffers[i]->logged = false;
    cache_put(group.buffers[i]);
  }
  group.count = 0;
  return 0;
}

static int group_commit(void)
{
  if (group_write_slots() != 0 || group_write_homes() != 0)
    return log_fail("a write or a flush failed");
  acquire(&log.lock);
  log.durable = log.newest;
  wakeup(&log.committed);
  release(&log.lock);
  return 0;
}

static void group_add(struct buffer *buffer)
{
  if (buffer->logged)
    return;
  assert(group.count < superblock.log_slots);
  buffer->logged = true;
  cache_hold(buffer);
  group.buffers[group.count++] = buffer;
}

// Whether another transaction might not fit.
static bool group_is_full(void)
{
  uint32 bitmap_blocks = superblock.data_start - superblock.bitmap_start;

  return group.count + TRANSACTION_BLOCKS + bitmap_blocks > superblock.log_slots;
}

int log_begin(void)
{
  acquiresleep(&group.lock);
  acquire(&log.lock);
  int error = log.failed ? -EIO : 0;
  bool is_due = log.wanted > log.durable;
  release(&log.lock);

  if (!error && (is_due || group_is_full()))
    error = group_commit();
  if (error) {
    releasesleep(&group.lock);
    return error;
  }
  group.changed = false;
  current_thread()->in_transaction = true;
  return 0;
}

void log_write(struct buffer *buffer)
{
  assert(current_thread()->in_transaction);
  if (group.count == 0) {
    acquire(&log.lock);
    log.newest++;
    log.deadline = clock_after(COMMIT_DELAY);
    wakeup(&log.work);
    release(&log.lock);
  }
  group_add(buffer);
  group.changed = true;
}

int64 log_end(int64 result)
{
  if (result == -EIO && group.changed)
    log_fail("an unreadable or corrupt block stopped a change halfway");
  current_thread()->in_transaction = false;
  releasesleep(&group.lock);
  return result;
}

int log_commit(void)
{
  assert(!group.changed);
  return group.count > 0 ? group_commit() : 0;
}

static int64 sync_poll(struct kfuture *future, struct context *context)
{
  struct sync_future *sync = container_of(future, struct sync_future, future);
  int64 result = PENDING;

  acquire(&log.lock);
  if (!future->started)
    sync->group = log.newest;
  if (log.failed)
    result = -EIO;
  else if (log.durable >= sync->group)
    result = 0;
  else if (future->cancelled)
    result = -ECANCELED;

  if (result == PENDING) {
    log.wanted = max(log.wanted, sync->group);
    wakeup(&log.work);
    channel_register(&log.committed, &sync->waiter, context->waker);
  } else {
    channel_unregister(&sync->waiter);
  }
  release(&log.lock);
  return result;
}

static const char *sync_waits_for(const struct kfuture *future)
{
  return waiter_channel_name(&container_of(future, struct sync_future, future)->waiter);
}

const struct future_type sync_type = {.name = "sync",
                                      .size = sizeof(struct sync_future),
                                      .poll = sync_poll,
                                      .waits_for = sync_waits_for};

// The wait for a group's deadline or for a sync, whichever is first. A thread can sleep on only one
// thing, so the log's thread blocks on this future.
struct due_future {
  struct kfuture future;
  uint64 group;
  int64 deadline;
  struct timer timer;
  struct waiter waiter;
};

static int64 due_poll(struct kfuture *future, struct context *context)
{
  struct due_future *due = container_of(future, struct due_future, future);

  acquire(&log.lock);
  bool is_due = log.wanted >= due->group || timer_poll(&due->timer, due->deadline, context->waker);
  if (is_due) {
    log.wanted = max(log.wanted, due->group);
    timer_stop(&due->timer);
    channel_unregister(&due->waiter);
  } else {
    channel_register(&log.work, &due->waiter, context->waker);
  }
  release(&log.lock);
  return is_due ? 0 : PENDING;
}

static const struct future_type due_type = {
    .name = "commit due", .size = sizeof(struct due_future), .poll = due_poll};

static void log_main(void *unused)
{
  for (;;) {
    acquire(&log.lock);
    while (log.newest == log.durable || log.failed)
      sleep(&log.work, &log.lock);
    struct due_future due = {.group = log.newest, .deadline = log.deadline};
    release(&log.lock);

    future_init(&due.future, &due_type);
    block_on(&log_executor, &due.future);
    if (log_begin() == 0) // which commits the group, unless another thread has
      log_end(0);
  }
}

void log_init(void)
{
  sleeplock_init(&group.lock, "transaction");
  spinlock_init(&log.lock, "log");
  channel_init(&log.work, "changes", &log.lock);
  channel_init(&log.committed, "commit", &log.lock);
  thread_init(&log_thread, "log");
  executor_init(&log_executor, &log_thread, NULL);
  thread_start(&log_thread, log_main, NULL);
}

static int block_sum(uint32 block, uint64 *sum)
{
  struct buffer *buffer;
  int error = cache_read(block, &buffer);
  if (error)
    return error;
  *sum = disk_checksum(*sum, buffer->data, DISK_BLOCK_SIZE);
  cache_put(buffer);
  return 0;
}

// Rebuilds a committed group in the cache, as it was between steps 2 and 3.
static int group_load(const struct disk_commit *record)
{
  for (uint32 i = 0; i < record->count; i++) {
    struct buffer *slot;
    int error = cache_read(superblock.log_start + 1 + i, &slot);
    if (error)
      return error;
    struct buffer *home = cache_overwrite(record->homes[i]);
    memcpy(home->data, slot->data, DISK_BLOCK_SIZE);
    group_add(home);
    cache_put(home);
    cache_put(slot);
  }
  return 0;
}

// No other thread uses the disk yet, so these two take no lock.
const char *log_load(void)
{
  struct buffer *record;

  if (cache_read(superblock.log_start, &record) != 0)
    return "the log cannot be read";
  enum record_state state = record_judge(&superblock, record->data, block_sum);
  if (state == RECORD_COMMITTED && group_load(record->data) != 0)
    state = RECORD_UNREADABLE;
  cache_put(record);

  group.record_torn = state == RECORD_TORN;
  if (state == RECORD_CORRUPT)
    return "the log is corrupt (its record names an impossible block)";
  return state == RECORD_UNREADABLE ? "the log cannot be read" : NULL;
}

int log_recover(void)
{
  if (group.record_torn) {
    request_set(0, superblock.log_start, group.record_block); // still all zeros
    return requests_write_and_flush(1);
  }
  if (group.count == 0)
    return 0;
  int error = requests_write_and_flush(0); // after a reset, step 2 may not have happened
  return error ? error : group_write_homes();
}
