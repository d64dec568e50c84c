/* mapcompile: runs the four tools on a map or a pack of maps. The scripts of that name only start mapcsg with
 * COMPILE_FLAG and the tools' folder, so that it behaves alike on every system. It is no part of that stage.
 */
#pragma once

#define COMPILE_FLAG "-as-mapcompile"

/* Takes the arguments of main, and returns the exit code. */
int compile_main(int argc, char **argv);
