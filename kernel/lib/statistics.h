// Counts that any layer may raise, with relaxed_add, and that the counters call reports.
#pragma once

#include "inspect.h"

extern struct counters statistics;
