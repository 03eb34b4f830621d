/* What hwcount and its agent in the JVM tell each other. */
#pragma once

/*
 * The variable has a line for each name of --inside: CLASS METHOD TYPES. The first two are patterns
 * with * as the wildcard, and TYPES is "*" or a list in brackets without spaces. A name that cannot
 * be a method's has an empty line.
 */
#define JAVA_METHODS_VARIABLE "HWCOUNT_JAVA_METHODS"

/*
 * The agent's lines in /tmp/perf-PID.map have these names. NAMES has a bit for each line above that
 * means the method, and all numbers are in hexadecimal.
 */
#define JAVA_ENTRY "java-entry " /* NAMES: a method begins at this address */
#define JAVA_SLOT "java-slot "   /* NAMES UNSET: it begins where this word points, if not there */
#define JAVA_PROBLEM "java-problem " /* TEXT: why the counts would be wrong */

/* The methods of the JDK's own classes are not followed. */
#define JAVA_OWN_PACKAGES "java.", "jdk.", "sun.", "com.sun.crypto."
