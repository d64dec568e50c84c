/* Names to numbers through a hash table, so that finding each of n targets does not cost n squared. */
#include "name_index.h"
#include "mapcore/text.h"

static NamedValue *find_entry(const NameIndex *index, const char *name) {
    for (HashSearch search = hash_search(&index->hashes, text_hash_nocase(name)); hash_next(&search);) {
        NamedValue *entry = &index->entries.items[search.value];
        if ((index->ignores_case ? text_equals_nocase : text_equals)(entry->name, name)) return entry;
    }
    return NULL;
}

static NamedValue *provide_entry(Arena *arena, NameIndex *index, const char *name, int value) {
    NamedValue *entry = find_entry(index, name);
    if (entry) return entry;
    hash_index_add(arena, &index->hashes, text_hash_nocase(name), index->entries.count);
    ARRAY_PUSH(arena, &index->entries, (NamedValue){name, value});
    return &index->entries.items[index->entries.count - 1];
}

int name_index_find(const NameIndex *index, const char *name) {
    const NamedValue *entry = find_entry(index, name);
    return entry ? entry->value : -1;
}

int name_index_add(Arena *arena, NameIndex *index, const char *name, int value) {
    return provide_entry(arena, index, name, value)->value;
}

void name_index_set(Arena *arena, NameIndex *index, const char *name, int value) {
    provide_entry(arena, index, name, value)->value = value;
}

void name_lists_add(Arena *arena, NameLists *lists, const char *name, int value) {
    int at = name_index_add(arena, &lists->names, name, lists->lists.count);
    if (at == lists->lists.count) ARRAY_PUSH(arena, &lists->lists, (IntArray){0});
    ARRAY_PUSH(arena, &lists->lists.items[at], value);
}

IntArray name_lists_find(const NameLists *lists, const char *name) {
    int at = name_index_find(&lists->names, name);
    return at < 0 ? (IntArray){0} : lists->lists.items[at];
}
