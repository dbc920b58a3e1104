/* An XML document as a tree of settings, for the reader of its kind to translate.
 *
 * An element is a map under its name. It holds its attributes as texts, then its elements; text
 * among those is kept, a piece at a time, under the key XML_FILE_TEXT. */
#pragma once
#include "config/settings.h"

#define XML_FILE_TEXT "#text"

enum { XML_FILE_MAX_DEPTH = 64 };

/* The root element, which lives as long as the settings but is no part of their root; or NULL,
 * with a mistake. The content is UTF-8 with "\n" line ends, whatever it declares. A DOCTYPE is
 * refused, so there are no entities to expand or fetch. */
const struct setting *xml_file_parse(struct settings *settings, const char *name,
                                     struct text content);
