#include "api/handles.h"
#include "io/market.h"
#include "io/output.h"

clspai_contents clspai_file_contents(const char *path)
{
    return path ? market_contents(path) : CLSPAI_CONTENTS_OTHER;
}

clspai_status clspai_file_write(clspai_context *context, int64_t size, const void *bytes, const char *path)
{
    struct output *output = NULL;
    clspai_status status;

    REQUIRE(context, path != NULL && size >= 0 && (bytes != NULL || size == 0));
    TRY(output_open(&context->log, path, &output));
    TRY(output_write(output, bytes, (size_t)size));
    TRY(output_commit(output));
done:
    output_close(output);
    return status;
}
