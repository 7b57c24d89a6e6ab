/* Validating CSR that never was on the host. */
#pragma once

#include "linalg/device_csr.h"

/* Refuses, naming the row, what breaks the conventions of struct csr. Waits for the device. */
clspai_status device_csr_validate(const struct device_csr *a);

/* Whether two matrices with as many rows and entries have different patterns. */
clspai_status device_csr_compare(const struct device_csr *a, const struct device_csr *b, bool *differ);
