/* Tells page_use.h of the pages that the program had written before that was following it. */
#pragma once

void resident_pages_adopt(void);
