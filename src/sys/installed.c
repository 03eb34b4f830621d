#include "sys/installed.h"

#include <limits.h>
#include <string.h>
#include <unistd.h>

const char *installed_file_find(struct arena *arena, const char *build_folder, const char *name)
{
    const char *const folders[] = {build_folder, SIMULATOR_FROM_BINDIR};
    char self[PATH_MAX] = "";

    if (readlink("/proc/self/exe", self, sizeof(self) - 1) < 0)
        return NULL;
    *basename(self) = '\0';
    for (size_t i = 0; i < ARRAY_SIZE(folders); i++) {
        const char *path = arena_printf(arena, "%s%s/%s", self, folders[i], name);

        if (access(path, F_OK) == 0)
            return path;
    }
    return NULL;
}
