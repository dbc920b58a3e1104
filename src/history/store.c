#include "history/store.h"

#include "base/calendar.h"

enum { MAX_CHUNK_BYTES = 64 << 20 };

/* A commit outlasts a loss of power, and the log stays near 128 KB. */
#define LIVE_SETTINGS                                                     \
    "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL;"               \
    "PRAGMA wal_autocheckpoint = 24; PRAGMA journal_size_limit = 131072;" \
    "PRAGMA secure_delete = OFF"
/* A draft that fails is thrown away, and one that does not is synced once. */
#define DRAFT_SETTINGS                                                                    \
    "PRAGMA synchronous = OFF; PRAGMA journal_mode = MEMORY; PRAGMA secure_delete = OFF;" \
    "PRAGMA locking_mode = EXCLUSIVE"

/* The writing of one chunk. */
struct writing {
    struct store *store;
    struct database *database;
    struct store_write *write;
    int64_t id;
};

static bool create(struct store *store, struct error *err)
{
    struct database *database = &store->database;

    if (!database_open(database, buffer_string(&store->claim.draft_path), DATABASE_CREATE, err) ||
        !database_run(database, DRAFT_SETTINGS, err) || !database_lay_out(database, err))
        return false;
    if (store->is_bulk)
        return true;
    database_close(database);
    return claim_publish(&store->claim, err);
}

static bool connect_live(struct store *store, struct error *err)
{
    struct database *database = &store->database;
    struct answer end = {0};

    if (!database_open(database, buffer_string(&store->claim.path), DATABASE_WRITE, err) ||
        !database_check(database, err) || !database_run(database, LIVE_SETTINGS, err) ||
        !database_ask(database, "SELECT id + rounds FROM chunks ORDER BY id DESC LIMIT 1",
                      (struct parameters){0}, &end, err))
        return false;
    store->next_round = end.numbers[0];
    return (store->next_round >= 0 && store->next_round < FORMAT_MAX_ROUND_NUMBER / 2) ||
           error_set(err, "the file is damaged");
}

static bool open_claimed(struct store *store, const struct store_options *options,
                         struct error *err)
{
    bool goes_on = store->claim.is_there && options->may_go_on;

    if (store->claim.is_there && !goes_on && !options->may_replace)
        return error_set(err, "it is there already; --force overwrites it");
    if ((goes_on || create(store, err)) && (store->is_bulk || connect_live(store, err)))
        return true;

    int code = store->database.code;
    store->is_refused = code != SQLITE_FULL && code != SQLITE_IOERR && code != SQLITE_BUSY;
    return false;
}

bool store_open(struct store *store, const struct store_options *options, struct error *err)
{
    enum claim_kind kind = options->may_go_on ? CLAIM_RECORDING : CLAIM_ANY_FILE;
    bool is_claimed = claim_take(&store->claim, options->path, kind, err);

    store->is_refused = !store->claim.is_disk_full;
    store->is_bulk = options->is_bulk;
    store->next_round = 0;
    store->is_open =
        is_claimed && sealer_open(&store->sealer, err) && open_claimed(store, options, err);
    if (!store->is_open)
        store_close(store);
    return store->is_open;
}

bool store_finish(struct store *store, struct error *err)
{
    struct database *database = &store->database;
    struct error ignored;

    if (store->is_bulk) {
        database_close(database);
        return claim_publish(&store->claim, err);
    }
    /* All is safe by now. A reader keeps the file from leaving WAL mode, and is not waited for. */
    database_run(database, "PRAGMA busy_timeout = 100; PRAGMA incremental_vacuum", &ignored);
    if (!database_run(database, "PRAGMA journal_mode = DELETE", &ignored))
        database_run(database, "PRAGMA wal_checkpoint(TRUNCATE)", &ignored);
    return true;
}

void store_close(struct store *store)
{
    database_close(&store->database);
    claim_release(&store->claim);
    sealer_close(&store->sealer);
    store->is_open = false;
}

bool store_has_moved(struct store *store)
{
    return !store->is_bulk && database_has_moved(&store->database);
}

uint64_t store_chunk_bytes(uint64_t max_bytes)
{
    return max_bytes > 0 && max_bytes / 16 < MAX_CHUNK_BYTES ? max_bytes / 16 : MAX_CHUNK_BYTES;
}

/* From the first to before the end. */
static bool drop_chunks(struct database *database, int64_t first, int64_t end, struct error *err)
{
    return database_ask(database, "DELETE FROM chunks WHERE id >= ?1 AND id < ?2",
                        (struct parameters){{first, end}}, NULL, err) &&
           database_ask(database, "DELETE FROM parts WHERE id >= ?1 AND id < ?2",
                        (struct parameters){{format_part_id(first, 0), format_part_id(end, 0)}},
                        NULL, err);
}

static bool put_sealed(struct writing *self, const char *statement, struct parameters parameters,
                       bool may_deflate, struct error *err)
{
    struct sealer *sealer = &self->store->sealer;

    if (!sealer_seal(sealer, parameters.numbers[0], parameters.blob, may_deflate))
        return error_no_memory(err);
    parameters.blob = buffer_text(&sealer->row);
    self->write->bytes += parameters.blob.size;
    return database_ask(self->database, statement, parameters, NULL, err);
}

/* Columns shrink little, and deflating them would take most of a conversion's time. */
static bool put_part(void *context, size_t part, struct text bytes, struct error *err)
{
    struct writing *self = context;

    return put_sealed(self, "INSERT OR REPLACE INTO parts VALUES(?1, ?5)",
                      (struct parameters){{format_part_id(self->id, part)}, bytes},
                      part < PART_FIRST_BLOCK || !self->store->is_bulk, err);
}

/* Its end_round moves once a draft, so that most commits leave the table alone. */
static bool put_object(struct writing *self, const struct draft_object *object, struct error *err)
{
    const struct parameters row = {
        {(int64_t)object->key, self->write->first_round + DRAFT_MAX_ROUNDS},
        buffer_text(&object->object->encoded)};
    struct answer known = {0};

    if (!database_ask(self->database, "SELECT end_round FROM objects WHERE id = ?1", row, &known,
                      err))
        return false;
    if (known.is_there)
        return known.numbers[0] == row.numbers[1] ||
               database_ask(self->database, "UPDATE objects SET end_round = ?2 WHERE id = ?1", row,
                            NULL, err);
    return put_sealed(self, "INSERT INTO objects VALUES(?1, ?2, ?5)", row, true, err);
}

static bool put_chunk(struct writing *self, struct packer *packer, struct error *err)
{
    struct draft *draft = self->write->draft;
    size_t first = (size_t)(self->id - self->write->first_round);
    int64_t first_ns = INT64_MAX;
    int64_t last_ns = INT64_MIN;

    for (size_t i = first; i < draft->round_count; i++) {
        first_ns = draft->rounds[i].time_ns < first_ns ? draft->rounds[i].time_ns : first_ns;
        last_ns = draft->rounds[i].time_ns > last_ns ? draft->rounds[i].time_ns : last_ns;
    }
    if (!drop_chunks(self->database, self->id, FORMAT_MAX_ROUND_NUMBER, err))
        return false;
    for (const struct draft_object *object = draft->objects; object; object = object->next) {
        if (!put_object(self, object, err))
            return false;
    }
    return database_ask(self->database, "INSERT INTO chunks VALUES(?1, ?2, ?3, ?4)",
                        (struct parameters){
                            {self->id, (int64_t)(draft->round_count - first), first_ns, last_ns}},
                        NULL, err) &&
           packer_pack(packer, &(struct pack_order){draft, self->write->is_whole, put_part, self},
                       err);
}

/* Drops the first chunk, before this draft's, that ended before the time. */
static bool drop_one(struct writing *self, int64_t before_ns, bool *has_dropped, struct error *err)
{
    struct database *database = self->database;
    struct answer chunk = {0};

    if (!database_ask(
            database,
            "SELECT id FROM chunks WHERE id >= 0 AND id < ?1 AND last_ns < ?2 ORDER BY id",
            (struct parameters){{self->write->first_round, before_ns}}, &chunk, err))
        return false;
    *has_dropped = chunk.is_there;
    return !chunk.is_there ||
           (drop_chunks(database, chunk.numbers[0], chunk.numbers[0] + 1, err) &&
            database_run(database,
                         "DELETE FROM objects WHERE end_round <= (SELECT min(id) FROM chunks)",
                         err));
}

static bool drop_expired(struct writing *self, struct error *err)
{
    int64_t now_ns = self->write->now_ns;
    int64_t keep_ns = (int64_t)self->write->limits.keep_ms * NS_PER_MS;
    bool has_dropped = keep_ns > 0 && now_ns > keep_ns;

    while (has_dropped) {
        if (!drop_one(self, now_ns - keep_ns, &has_dropped, err))
            return false;
    }
    return true;
}

static bool measure(struct database *database, uint64_t *used, uint64_t *unused, struct error *err)
{
    struct answer size = {0};
    struct answer pages = {0};
    struct answer free_pages = {0};

    if (!database_ask(database, "PRAGMA page_size", (struct parameters){0}, &size, err) ||
        !database_ask(database, "PRAGMA page_count", (struct parameters){0}, &pages, err) ||
        !database_ask(database, "PRAGMA freelist_count", (struct parameters){0}, &free_pages, err))
        return false;
    *unused = (uint64_t)(free_pages.numbers[0] * size.numbers[0]);
    *used = (uint64_t)(pages.numbers[0] * size.numbers[0]) - *unused;
    return true;
}

/* The limit is for the file with its log, which holds a chunk and the pages that moved for it.
 * Free pages are kept for the next chunks, unless there are far too many. */
static bool drop_excess(struct writing *self, struct error *err)
{
    enum { LOG_BYTES = 192 << 10, SPARE_BYTES = 1 << 20 };
    uint64_t max_bytes = self->write->limits.max_bytes;
    uint64_t log_bytes = LOG_BYTES + 3 * store_chunk_bytes(max_bytes);
    uint64_t room = max_bytes > log_bytes ? max_bytes - log_bytes : 0;
    uint64_t used;
    uint64_t unused;

    for (bool has_dropped = true;;) {
        if (!measure(self->database, &used, &unused, err))
            return false;
        if (used <= room)
            break;
        if (!has_dropped)
            return error_set(err, "its `max` is too small for this many series");
        if (!drop_one(self, INT64_MAX, &has_dropped, err))
            return false;
    }
    return (used + unused <= room && unused <= used + SPARE_BYTES) ||
           database_run(self->database, "PRAGMA incremental_vacuum", err);
}

bool store_write(struct store *store, struct packer *packer, struct store_write *write,
                 struct error *err)
{
    struct writing self = {store, &store->database, write, write->first_round};
    struct error ignored;

    if (!write->is_whole)
        self.id += (int64_t)write->draft->marked_rounds;
    write->bytes = 0;
    if (database_run(self.database, "BEGIN IMMEDIATE", err) && put_chunk(&self, packer, err) &&
        drop_expired(&self, err) && (write->limits.max_bytes == 0 || drop_excess(&self, err)) &&
        database_run(self.database, "COMMIT", err))
        return true;
    database_roll_back(self.database);
    /* On a full disk, this lets the log use its space again. */
    database_run(self.database, "PRAGMA wal_checkpoint", &ignored);
    return false;
}
