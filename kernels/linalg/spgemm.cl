/* SpGEMM on a GPU.
 *
 * Computes  C = A B: the lengths of its rows, then their columns, then their values
 * Mapping   a team of work-items a row, in local memory; a work-group for each row that no team holds
 * Limits    none on a row's length
 * Twin      src/reference/product.c
 */
#include "linalg/spgemm_long.cl"
#include "linalg/spgemm_teams.cl"
