// A square block in the registers of one work-group. The work-items form a square of SIDE, which is
// laid over the block again and again, so that all have work to the end of an elimination.
#define SIDE (GROUP >= 256 ? 16 : GROUP >= 64 ? 8 : GROUP >= 16 ? 4 : GROUP >= 4 ? 2 : 1)
#define LAYERS (8 / PARTS)
