#include "device.h"

#include "outcome.h"

#include <stdlib.h>
#include <string.h>

static struct shared_device *devices;

static PetscErrorCode close_devices(void)
{
    PetscFunctionBegin;
    while (devices) {
        struct shared_device *device = devices;

        devices = device->next;
        clspai_context_destroy(device->context);
        PetscCall(PetscFree(device->choice));
        PetscCall(PetscFree(device));
    }
    PetscFunctionReturn(PETSC_SUCCESS);
}

PetscErrorCode shared_device_find(const char *choice, struct shared_device **out)
{
    struct shared_device *device = devices;

    PetscFunctionBegin;
    while (device && strcmp(device->choice, choice) != 0)
        device = device->next;
    if (!device) {
        if (!devices)
            PetscCall(PetscRegisterFinalize(close_devices));
        PetscCall(PetscNew(&device));
        PetscCall(PetscStrallocpy(choice, &device->choice));
        PetscCheck(clspai_context_create(&device->context) == CLSPAI_OK, PETSC_COMM_SELF, PETSC_ERR_MEM, "%s",
                   clspai_context_message(NULL));
        device->index = -1;
        device->next = devices;
        devices = device;
    }
    *out = device;
    PetscFunctionReturn(PETSC_SUCCESS);
}

/* Asking MPI would take all the ranks of a node together, which a PC on a block of block Jacobi never has. The
 * launchers say it to each; failing that, the world's rank is right wherever ranks fill one node after another. */
static int rank_on_node(int world_rank)
{
    static const char *const names[] = {"OMPI_COMM_WORLD_LOCAL_RANK", "MPI_LOCALRANKID", "MV2_COMM_WORLD_LOCAL_RANK",
                                        "PALS_LOCAL_RANKID", "SLURM_LOCALID"};

    for (size_t k = 0; k < PETSC_STATIC_ARRAY_LENGTH(names); k++) {
        const char *value = getenv(names[k]);

        if (value)
            return (int)strtol(value, NULL, 10);
    }
    return world_rank;
}

void print_notice(void *data, const char *text)
{
    char spelled[MESSAGE_SIZE];

    (void)data;
    spell_for_petsc(text, spelled);
    (void)PetscFPrintf(PETSC_COMM_SELF, PETSC_STDERR, "clspai: %s\n", spelled);
}

clspai_status shared_device_open(struct shared_device *device)
{
    int world_rank = 0;
    clspai_status status;

    if (device->index >= 0)
        return CLSPAI_OK;
    (void)MPI_Comm_rank(PETSC_COMM_WORLD, &world_rank);
    clspai_context_set_notice_handler(device->context, world_rank == 0 ? print_notice : NULL, NULL);
    status = clspai_context_share_device(device->context, device->choice, rank_on_node(world_rank), &device->index);
    /* Later notices are about one rank's rows; the PC gives them for all ranks at once. */
    clspai_context_set_notice_handler(device->context, NULL, NULL);
    return status;
}
