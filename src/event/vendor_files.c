#include "event/vendor_files.h"

#include <fcntl.h>
#include <regex.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/string_buffer.h"
#include "sys/files.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

enum { COLUMN_CPU, COLUMN_FILE, COLUMN_KIND, COLUMN_ROLE, COLUMNS };
enum { MAX_PATTERN_LENGTH = 256 };

static int read_open_file(int fd, char **text, size_t *length)
{
    struct stat status;

    if (fstat(fd, &status) < 0)
        return -errno;
    if (status.st_size > MAX_VENDOR_FILE_BYTES)
        return -EFBIG;
    *text = malloc((size_t)status.st_size + 1);
    if (!*text)
        return -ENOMEM;

    ssize_t got = read(fd, *text, (size_t)status.st_size);
    if (got < 0)
        return -errno;
    *length = (size_t)got;
    (*text)[got] = '\0';
    if (strncmp(*text, BYTE_ORDER_MARK, 3) == 0)
        memset(*text, ' ', 3);
    return 0;
}

int vendor_file_read(const char *path, char **text, size_t *length, struct error *error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);

    *text = NULL;
    *length = 0;

    int rc = fd < 0 ? -errno : read_open_file(fd, text, length);
    if (fd >= 0)
        close(fd);
    if (rc == -EFBIG)
        return ERROR(error, EFBIG, "%s is too large: the limit is %d MiB", path,
                     MAX_VENDOR_FILE_BYTES >> 20);
    if (rc < 0 || !*text)
        return ERROR(error, EIO, "cannot read %s: %s", path, strerror(-rc));
    if (strlen(*text) < *length)
        return ERROR(error, EINVAL, "%s:1: it holds zero bytes, as UTF-16 does; save it as UTF-8",
                     path);
    return 0;
}

static bool is_arm(const struct cpu_id *id)
{
    return name_starts_with(id->vendor, "0x");
}

/* perf names an Arm core by its MIDR register, with the revision left as 0. */
static const char *model_name(struct machine *machine)
{
    const struct cpu_id *id = machine_cpu_id(machine);

    if (is_arm(id))
        return arena_printf(machine->arena, "0x00000000%s0f%03x0", id->vendor + 2, id->model);
    return arena_printf(machine->arena, "%s-%u-%X", id->vendor, id->family, id->model);
}

const char *vendor_cpu_name(struct machine *machine)
{
    const struct cpu_id *id = machine_cpu_id(machine);

    return is_arm(id) ? model_name(machine)
                      : arena_printf(machine->arena, "%s-%X", model_name(machine), id->stepping);
}

/* Returns 1 if the pattern is for this CPU, 0 if not, and -EINVAL if it is no pattern. */
static int match_cpu(struct machine *machine, const char *pattern)
{
    const char *model = model_name(machine);
    regex_t regex;

    /* Most rows name one model, and compiling each of them would take milliseconds. */
    if (text_made_of(pattern, TEXT_IDENTIFIER))
        return name_equal(pattern, model) || name_equal(pattern, vendor_cpu_name(machine));
    /*
     * Repetitions and back-references can take the matcher for ever, and no CPU's name needs them.
     */
    if (strlen(pattern) > MAX_PATTERN_LENGTH || strpbrk(pattern, "{\\") ||
        regcomp(&regex, arena_printf(machine->arena, "^(%s)$", pattern),
                REG_EXTENDED | REG_ICASE | REG_NOSUB) != 0)
        return -EINVAL;

    bool matches = regexec(&regex, model, 0, NULL, 0) == 0 ||
                   regexec(&regex, vendor_cpu_name(machine), 0, NULL, 0) == 0;
    regfree(&regex);
    return matches;
}

static string_vec json_files_in(struct arena *arena, const char *folder)
{
    string_vec names = {0};
    string_vec paths = {0};

    file_names(arena, folder, &names);
    VEC_FOR (name, &names) {
        const char *suffix = strrchr(*name, '.');

        if (suffix && strcmp(suffix, ".json") == 0 && strcmp(*name, "metricgroups.json") != 0)
            VEC_ADD(arena, &paths, arena_join(arena, folder, "/", *name));
    }
    return paths;
}

static const char *pmu_of_role(const char *role)
{
    if (name_equal(role, "Core"))
        return "cpu_core";
    if (name_equal(role, "Atom"))
        return "cpu_atom";
    return name_equal(role, "LowPower_Atom") ? "cpu_lowpower" : NULL;
}

/* pmu-tools names each file that it downloads after the CPU, and not as the mapfile does. */
static const char *cached_path(struct machine *machine, const char *folder, const char *const *row)
{
    struct arena *arena = machine->arena;
    const char *const cpus[] = {vendor_cpu_name(machine), model_name(machine)};
    const char *kind = *row[COLUMN_ROLE]
                           ? arena_join(arena, row[COLUMN_KIND], "-", row[COLUMN_ROLE])
                           : row[COLUMN_KIND];

    for (size_t i = 0; i < ARRAY_SIZE(cpus); i++) {
        const char *path = arena_printf(arena, "%s/%s-%s.json", folder, cpus[i], kind);

        if (access(path, F_OK) == 0)
            return path;
    }
    return NULL;
}

/* Returns true if the row names a folder, as perf's do. Then no later row applies. */
static bool add_row(struct machine *machine, const char *folder, const char *const *row,
                    struct vendor_files *files)
{
    struct arena *arena = machine->arena;
    const char *path =
        arena_join(arena, folder, *row[COLUMN_FILE] == '/' ? "" : "/", row[COLUMN_FILE]);

    if (!strcasestr(row[COLUMN_FILE], ".json")) {
        string_vec paths = json_files_in(arena, path);

        VEC_FOR (each, &paths)
            VEC_ADD(arena, &files->own,
                    (struct vendor_file){*each, NULL, strstr(strrchr(*each, '/'), "metric")});
        files->standard = json_files_in(arena, folder);
        return true;
    }
    if (!name_in_list(row[COLUMN_KIND], "core,hybridcore,uncore,uncore experimental,metrics"))
        return false;
    if (access(path, F_OK) < 0)
        path = cached_path(machine, folder, row);
    if (path)
        VEC_ADD(arena, &files->own,
                (struct vendor_file){path, pmu_of_role(row[COLUMN_ROLE]),
                                     name_equal(row[COLUMN_KIND], "metrics")});
    return false;
}

/* Reads a cell without its quotes and the spaces around it, and moves `*at` past it. */
static const char *read_cell(struct arena *arena, const char **at, const char *ends)
{
    struct string_buffer cell = {0};
    bool is_quoted = false;

    for (const char *c; *(c = *at) && (is_quoted || !strchr(ends, *c)); (*at)++) {
        /* No name of a CPU or of a file holds a quote, so a doubled one needs no care. */
        if (*c == '"')
            is_quoted = !is_quoted;
        else
            string_buffer_add(arena, &cell, c, 1);
    }
    return is_quoted ? NULL
                     : word_slice(arena, word_of(string_buffer_text(&cell)), 0, cell.length).text;
}

/* Spreadsheets also put ';' or a tab between cells. Returns false if a quote is never closed. */
static bool read_row(struct arena *arena, const char **at, string_vec *cells)
{
    const char *line = *at + strspn(*at, " \"");
    size_t length = strcspn(line, "\r\n");
    const char *ends = "\t\r\n";

    if (*line == '#') {
        *at = line + length;
        return true;
    }
    if (strcspn(line, ",;") < length)
        ends = line[strcspn(line, ",;")] == ';' ? ";\r\n" : ",\r\n";
    for (;; (*at)++) {
        const char *cell = read_cell(arena, at, ends);

        if (!cell || !VEC_ADD(arena, cells, cell) || **at != *ends)
            return cell;
    }
}

/* If the row is the header, this notes where it has each column. */
static bool read_header(const string_vec *cells, size_t *positions)
{
    static const char *const names[COLUMNS] = {"Family-model", "Filename", "EventType",
                                               "Core Role Name"};

    if (!name_find(cells, names[COLUMN_CPU]))
        return false;
    for (size_t column = 0; column < COLUMNS; column++)
        for (size_t i = 0; i < cells->count; i++)
            if (name_equal(cells->items[i], names[column]))
                positions[column] = i;
    return true;
}

int vendor_files_from_map(struct machine *machine, const char *folder, const char *map,
                          struct vendor_files *files, struct error *error)
{
    size_t positions[COLUMNS] = {0, 2, 3, 6};

    for (size_t line = 1; *map && !machine->arena->failed; line++) {
        const char *row[COLUMNS];
        string_vec cells = {0};
        bool is_whole = read_row(machine->arena, &map, &cells);

        map += *map == '\r';
        map += *map == '\n';
        for (size_t i = 0; i < COLUMNS; i++)
            row[i] = positions[i] < cells.count ? cells.items[positions[i]] : "";
        if (is_whole && (!*row[COLUMN_CPU] || name_starts_with(row[COLUMN_CPU], "sep=") ||
                         read_header(&cells, positions)))
            continue;
        if (!is_whole || !*row[COLUMN_FILE] || !*row[COLUMN_KIND])
            return ERROR(error, EINVAL, "%s/mapfile.csv:%zu: %s", folder, line,
                         is_whole ? "a row is CPU,VERSION,FILE,KIND" : "a quote is never closed");

        int matches = match_cpu(machine, row[COLUMN_CPU]);
        if (matches < 0)
            return ERROR(error, EINVAL, "%s/mapfile.csv:%zu: '%.60s' is no pattern for a CPU",
                         folder, line, row[COLUMN_CPU]);
        if (matches && add_row(machine, folder, row, files))
            break;
    }
    return 0;
}

int vendor_files_find(struct machine *machine, const char *folder, struct vendor_files *files,
                      struct error *error)
{
    struct arena *arena = machine->arena;
    const char *const folders[] = {
        folder, arena_join(arena, folder, "/", is_arm(machine_cpu_id(machine)) ? "arm64" : "x86")};

    for (size_t i = 0; i < ARRAY_SIZE(folders); i++) {
        const char *path = arena_join(arena, folders[i], "/", "mapfile.csv");
        size_t length;
        char *map;

        if (access(path, F_OK) < 0)
            continue;

        int rc = vendor_file_read(path, &map, &length, error);
        if (rc == 0)
            rc = vendor_files_from_map(machine, folders[i], map, files, error);
        free(map);
        return rc;
    }

    int rc = ERROR(error, EINVAL, "%s holds no event files: it has no mapfile.csv", folder);
    error_hint(error, "name a clone of intel/perfmon, perf's pmu-events/arch, or pmu-tools' cache");
    return rc;
}
