/* A branch predictor that learns from history. Instrumented code calls these as branches run. */
#pragma once

#include <pub_tool_basics.h>

void predict_conditional(Addr branch, UWord is_taken);
void predict_indirect(Addr branch, Addr target);
void predict_call(Addr return_address);
void predict_return(Addr target);
