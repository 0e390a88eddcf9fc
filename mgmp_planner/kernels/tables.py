"""The memory layout that Python fills and the kernels read. Lengths are in metres, relative to the robot's root."""

from typing import Annotated

from .memory import Index, Pointer, Single, Struct, reinterpret, stack_allocator
from .vectors import Lanes, Pose, Vec3

BOX, SPHERE, CYLINDER, CONE, TRIANGLES, CELLS = range(6)
POSITION, EULER_ANGLES, ROTATION_VECTOR = range(3)
MAX_JOINTS = 48  # variables of one group
MAX_FRAMES = 128  # joints that one group moves, mimics included
MAX_ROWS = 4096
ALLOWED = -1e9  # the gap of a pair that may touch
PACK_FIELDS = 16  # rotation into the box (9), translation (3), half extents (3), rounding radius


class Node(Struct):
    """A box of a bounding volume tree. The first child follows its parent."""

    centre: Annotated[Pointer[Single], 3]
    half: Annotated[Pointer[Single], 3]
    link: Index  # the second child; for a leaf, -1 - element


class Slab(Struct):
    """Two planes around a node's triangles. On a slanted surface they are far tighter than its box."""

    normal: Annotated[Pointer[Single], 3]
    low: Single  # along the normal, from the node's centre
    high: Single


class Mesh(Struct):
    """Triangles or cells, centred on their bounding box."""

    nodes: Pointer[Node]
    slabs: Pointer[Slab]  # one for each node, if it holds triangles
    vertices: Pointer[Single]
    faces: Pointer[Index]
    hull: Pointer[Lanes]  # x, y and z of the convex hull's vertices, LANES at a time
    hull_blocks: int
    convex: bool  # the hull is the shape
    closed: bool
    grid: Pointer[Single]  # signed distance at cell centres, filled on first use; 0 until then
    grid_leaves: Pointer[Index]  # likewise, one more than the index of the nearest leaf
    grid_shape: Annotated[Pointer[int], 3]
    cell: float


class Piece(Struct):
    """A shape, posed in its frame or in the world."""

    kind: int
    half: Vec3  # of its bounding box
    pose: Pose
    mesh: Mesh
    hollow: bool  # a closed mesh with the robot inside, such as a room


class Frame(Struct):
    """A moving joint, re-expressed to turn about or slide along z. Frame 0 is the root."""

    parent: int
    depth: int
    variable: int
    sliding: bool
    multiplier: float
    offset: float
    pose: Pose  # in the parent, at joint value zero
    origin: Annotated[Pointer[Single], 12]  # the same pose
    first_body: int
    end_body: int
    bound: Annotated[Pointer[Single], 4]  # a ball around its bodies


class Body(Struct):
    """A link or an attached object that the group moves."""

    frame: int
    first_sphere: int
    end_sphere: int
    first_piece: int
    end_piece: int
    only_spheres: bool  # its spheres are its exact geometry
    bound: Annotated[Pointer[Single], 4]


class Sphere(Struct):
    centre: Annotated[Pointer[Single], 3]
    outer: Single  # with this radius, a body's spheres enclose its surface
    inner: Single  # with this one the sphere lies inside the body; negative if its centre does not


class Constraint(Struct):
    """Holds a point of a frame in a region, or its orientation near a target."""

    kind: int
    frame: int
    local: Pose
    reference_frame: int
    reference: Pose  # of the constraint's header frame
    target: Pose  # in the header frame
    tolerance: Vec3
    regions: Pointer[Piece]  # in the header frame
    region_count: int


class Near(Struct):
    """A pair that the spheres could not tell apart."""

    body: Index
    other: Index  # an obstacle, or -1 - body
    lanes: Index


class Row(Struct):
    """A linearised inequality at a point of a path: slack + gradient . step >= wanted."""

    first: int  # the point is a weighted sum of three control points, from this one on
    weights: Annotated[Pointer[float], 3]
    slack: float
    wanted: float
    gradient: Annotated[Pointer[float], MAX_JOINTS]


class Budget(Struct):
    deadline: float  # on the monotonic clock
    cancelled: bool


class World(Struct):
    """One group among its obstacles, with scratch space: a World serves one thread."""

    dof: int
    lower: Pointer[float]
    upper: Pointer[float]
    resolution: float  # of sampled edge checks, in radians
    prove_edges: bool  # follow each sampled check with a proof
    budget: Budget
    random: Annotated[Pointer[int], 1]
    work: int  # done so far, in about microseconds; unlike the clock, it is the same in every run

    frames: Pointer[Frame]
    frame_count: int
    first_frame: int  # the frames to place and check: all but the root, or those of one limb
    end_frame: int
    bodies: Pointer[Body]
    body_count: int
    spheres: Pointer[Sphere]
    pieces: Pointer[Piece]
    self_gaps: Pointer[Single]  # [body, body]: the distance to keep, or ALLOWED
    partners: Pointer[int]  # [frame, block of frames]: bits of the earlier frames to check it against
    shared_depth: Pointer[int]  # [frame, frame]: the depth of their common ancestor

    obstacles: Pointer[Piece]
    obstacle_count: int
    pack_count: int
    packs: Pointer[Lanes]  # [pack, field]: the obstacles' boxes, LANES to a pack; then the packs' own boxes
    gaps: Pointer[Single]  # [body, obstacle]
    frame_gaps: Pointer[Lanes]  # [frame, pack]: the largest gap among the frame's bodies
    largest_gap: float

    constraints: Pointer[Constraint]  # along the path
    constraint_count: int

    q: Pointer[Lanes]  # the states to check, by variable
    spread: Pointer[Lanes]  # how far each variable may stray from q, in a swept check
    placed: Pointer[Lanes]  # [frame, 15]: axes, origin, and the centre of its bound
    sweeps: Pointer[Lanes]  # [frame, depth]: how far it may move relative to its ancestor at that depth
    balls: Pointer[Lanes]  # [block of frames, 4]: a ball around each frame's bound in all lanes
    near: Pointer[Near]
    near_count: int
    rows: Pointer[Row]
    row_count: int


as_singles, as_lanes = reinterpret(Single), reinterpret(Lanes)
stack_ints, stack_doubles = stack_allocator(int), stack_allocator(float)
stack_lanes, stack_points, stack_poses = stack_allocator(Lanes), stack_allocator(Vec3), stack_allocator(Pose)
