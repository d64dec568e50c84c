/* Walking an ARRAY. An empty one's items may be null, and C forbids adding even zero to that. */
#pragma once

#define ARRAY_END(array) ((array).count ? (array).items + (array).count : (array).items)

/* NOLINTNEXTLINE(bugprone-macro-parentheses): a declaration cannot stand in parentheses */
#define FOR_EACH(Type, item, array) for (Type *item = (array).items; item != ARRAY_END(array); item++)
