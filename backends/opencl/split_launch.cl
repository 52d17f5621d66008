// Goes in front of a kernel whose grid is queued in pieces, each at a global offset, so that it
// still sees one grid of CW_GRID_X by CW_GRID_Y by CW_GRID_Z work-groups.
static size_t cw_whole_num_groups(uint axis) {
  return axis == 0 ? CW_GRID_X : axis == 1 ? CW_GRID_Y : axis == 2 ? CW_GRID_Z : 1;
}

static size_t cw_whole_global_size(uint axis) {
  return cw_whole_num_groups(axis) * get_local_size(axis);
}

static size_t cw_whole_group_id(uint axis) {
  return get_global_offset(axis) / get_local_size(axis) + get_group_id(axis);
}

#define get_num_groups cw_whole_num_groups
#define get_global_size cw_whole_global_size
#define get_group_id cw_whole_group_id
#define get_global_offset(axis) ((void)(axis), (size_t)0)
