/* func_viscluster: the clusters that one covers become a group. */
#pragma once
#include "vis/flow/flow.h"

bool is_viscluster(const Entity *entity);
/* A cluster belongs to the first that holds its middle. */
ClusterGroups groups_find(Arena *arena, const Bsp *bsp, const PortalGraph *portals, Diag *diag);
/* Gives each group's clusters what any of them sees, and shows them all to whatever sees one. */
void groups_join(Arena *scratch, ClusterGroups groups, const BitMatrix *seen);
