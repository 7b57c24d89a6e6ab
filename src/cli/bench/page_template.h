/* What every page begins and ends with: its style, and the script that sorts its tables. */
#pragma once

extern const char page_head[], page_foot[];
