// Preloaded into the program, this says each rename and sync on stderr if $DISK is "watched", and
// makes every file system look like NFS if it is "shared".
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/vfs.h>
#include <unistd.h>

static bool is(const char *kind) {
    const char *disk = getenv("DISK");
    return disk && strcmp(disk, kind) == 0;
}

// NOLINTBEGIN(readability-inconsistent-declaration-parameter-name)
int fstatfs(int descriptor, struct statfs *system) {
    int status = (int)syscall(SYS_fstatfs, descriptor, system);
    system->f_type = is("shared") ? NFS_SUPER_MAGIC : EXT4_SUPER_MAGIC;
    return status;
}

int fsync(int descriptor) {
    char link[64];
    char path[PATH_MAX] = "";
    snprintf(link, sizeof link, "/proc/self/fd/%d", descriptor);
    if (is("watched") && readlink(link, path, sizeof path - 1) > 0) {
        fprintf(stderr, "disk: sync %s\n", path);
    }
    return (int)syscall(SYS_fsync, descriptor);
}

int rename(const char *from, const char *to) {
    if (is("watched")) {
        fprintf(stderr, "disk: rename %s\n", to);
    }
    return renameat(AT_FDCWD, from, AT_FDCWD, to);
}
// NOLINTEND(readability-inconsistent-declaration-parameter-name)
