/* Which files of a spool are whose. */
#pragma once
#include "sinks/sink.h"

/* The key of one of the outputs. It follows from the name and the account if no other has those;
 * otherwise also from the options that could tell them apart, never from a credential. No two are
 * equal. */
uint64_t spool_key(const struct sink_plan *plans, size_t count, size_t index);
