/* The source of the synthetic objects: `TCP Peer`, and those of the config. */
#pragma once
#include "sources/source.h"

extern const struct source_class synthetic_source;
