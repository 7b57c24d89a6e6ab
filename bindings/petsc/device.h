/* The devices of this process. All its PCs that ask for the same device share one context, and its kernels. */
#pragma once

#include "common.h"

struct shared_device {
    clspai_context *context;
    int index; /* in the list of devices; negative until it is opened */
    char *choice;
    struct shared_device *next;
};

/* Touches no driver. The device lasts until PetscFinalize. */
PetscErrorCode shared_device_find(const char *choice, struct shared_device **out);

/* Opens the device unless it is open, taking this rank's turn among those of its node. */
clspai_status shared_device_open(struct shared_device *device);

/* A notice handler: to standard error, with the flags as PETSc's options. */
void print_notice(void *data, const char *text);
