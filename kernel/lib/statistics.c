#include "lib/statistics.h"

struct counters statistics;
