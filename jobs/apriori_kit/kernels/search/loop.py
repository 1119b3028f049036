"""The main loop of the depth-first search, which visits one child at a time."""

from apriori_kit.kernels.bitmaps import aligned, intersect
from apriori_kit.kernels.codes import copy_codes, shell_sort
from apriori_kit.kernels.jit.compiler import Codes, helper, inlined, kernel
from apriori_kit.kernels.jit.instructions import LANES, WIDE
from apriori_kit.kernels.search.layout import lay_out
from apriori_kit.kernels.search.projection import (
    ALL_ENTRIES,
    Scratch,
    Source,
    count_items,
    project,
)
from apriori_kit.kernels.search.space import (
    ALL,
    COUNT,
    DATA,
    FAMILIES,
    FRAME,
    HEAP_END,
    ITEMS,
    KEYS,
    LABELS,
    MAXIMAL,
    NEXT,
    NO_ROOM,
    NOT_CLOSED,
    OPTIONAL,
    REQUIRED,
    SHIFTS,
    TAIL,
    TOP,
    WIDTH,
    WORDS_END,
    Constraints,
    Found,
    Stack,
    has_room,
    key,
    lacking_at,
    slot_at,
)
from apriori_kit.kernels.store import HEADER, Index

# `search` returns one of these, or NO_ROOM if the stack's arrays must grow.
DONE, FOUND_IS_FULL, PAUSED = range(3)
_WORK_PER_CALL = 30_000_000  # This much work takes some tens of milliseconds.


@kernel
def search(
    index: Index,
    roots: Codes,
    constraints: Constraints,
    stack: Stack,
    scratch: Scratch,
    found: Found,
) -> int:
    """Adds to `found` the itemsets whose rarest item is in `roots`. Call it until it is DONE.

    Items are coded by falling count, and `index` must have an occurrence list for each root.
    `space.py` and `projection.py` give the shapes of the other arrays.
    """
    state, frames = stack.state, stack.frames
    frame, work = state[TOP], 0
    while True:
        state[TOP], child, position = frame, frame + FRAME, frames[frame + NEXT]
        if position >= (frames[frame + TAIL] if frame else len(roots)):
            if frame == 0:
                return DONE
            frame -= FRAME
            continue
        position = position if frame else roots[position]
        if work > _WORK_PER_CALL:
            return PAUSED
        most_items = frames[frame + REQUIRED] + frames[frame + OPTIONAL] + frames[frame + ITEMS]
        filled = found.offsets[state[FAMILIES]] + most_items + 2 * LANES
        if state[FAMILIES] == len(found.counts) or filled > len(found.items):
            return FOUND_IS_FULL

        reach = _open(stack, frame, position, constraints)
        if reach == NO_ROOM:
            return NO_ROOM
        width = frames[frame + WIDTH]
        if frames[child + COUNT] < constraints.min_count:  # Top-k has raised the threshold.
            slots = NOT_CLOSED
        elif reach == 0:
            slots = 0
        elif width:
            slots = _examine_bitmaps(stack, frame, position, reach, constraints.min_count)
            work += reach * (2 + width // WIDE)
        else:
            source = _source(index, stack, frame, position, constraints)
            slots = _examine_rows(source, stack, scratch, frame, reach, constraints.min_count)
            work += 4 * scratch.sizes[ALL_ENTRIES] + reach // LANES

        goes_deeper = False
        if slots != NOT_CLOSED and _arrange(stack, child, position, slots, constraints):
            is_answer = constraints.kind != MAXIMAL or frames[child + ITEMS] == 0
            goes_deeper = (
                frames[child + TAIL] > 0 and frames[child + REQUIRED] < constraints.longest
            )
            if goes_deeper and width == 0 and _children_need_baskets(stack, child, constraints):
                source = _source(index, stack, frame, position, constraints)
                if not _project(source, stack, scratch, child, slots):
                    return NO_ROOM
            if is_answer:
                _emit(
                    stack,
                    frames[child + REQUIRED],
                    child,
                    frames[child + COUNT],
                    constraints,
                    found,
                )
            elif goes_deeper and frames[child + WIDTH]:
                _look_ahead(stack, child, constraints, found)
        frames[frame + NEXT] += 1
        frame = child if goes_deeper else frame
        work += 16


@inlined
def _open(stack: Stack, frame: int, position: int, constraints: Constraints) -> int:
    """Starts a child's frame. Returns its reach: how many of the parent's positions to examine."""
    frames, child = stack.frames, frame + FRAME
    place, required = frames[frame + KEYS] + position, frames[frame + REQUIRED]
    stack.path[required] = stack.heap[frames[frame + LABELS] + slot_at(stack.words, place)]
    reach = position if required + 1 < constraints.longest else 0
    if constraints.kind != ALL and frames[frame + ITEMS] > 1:
        reach = frames[frame + ITEMS]
    frames[child + NEXT] = frames[child + TAIL] = 0
    frames[child + COUNT] = frames[frame + COUNT] - lacking_at(stack.words, place)
    frames[child + REQUIRED], frames[child + OPTIONAL] = required + 1, frames[frame + OPTIONAL]
    frames[child + KEYS], frames[child + LABELS] = (
        frames[frame + WORDS_END],
        frames[frame + HEAP_END],
    )
    frames[child + WIDTH], frames[child + SHIFTS] = frames[frame + WIDTH], frames[frame + SHIFTS]
    frames[child + DATA] = aligned(frames[child + KEYS] + reach)
    words_end = frames[child + DATA] + (reach + 2) * frames[frame + WIDTH] + WIDE
    return int(reach) if has_room(stack, frames[child + LABELS] + reach, words_end) else NO_ROOM


@inlined
def _examine_bitmaps(stack: Stack, frame: int, position: int, reach: int, min_count: int) -> int:
    """Gives each frequent item of the child a slot, and returns how many, or NOT_CLOSED.

    The tail's keys go to the child's first positions, and the excluded items' keys to those from
    `position` on.
    """
    frames, heap, words, child = stack.frames, stack.heap, stack.words, frame + FRAME
    keys, labels, data = frames[frame + KEYS], frames[frame + LABELS], frames[frame + DATA]
    width, shifts, count = frames[frame + WIDTH], frames[frame + SHIFTS], frames[child + COUNT]
    own, bitmaps = data + slot_at(words, keys + position) * width, frames[child + DATA]
    child_keys, child_labels = frames[child + KEYS], frames[child + LABELS]
    slots = 0
    for other in range(position + 1, reach):
        slot = slot_at(words, keys + other)
        shared = intersect(words, own, data + slot * width, bitmaps + slots * width, shifts, width)
        if shared == count:
            return NOT_CLOSED
        words[child_keys + position + slots] = key(count - shared, slots)
        slots += shared >= min_count
    excluded = slots
    for other in range(position):
        slot = slot_at(words, keys + other)
        shared = intersect(words, own, data + slot * width, bitmaps + slots * width, shifts, width)
        words[child_keys + slots - excluded] = key(count - shared, slots)
        heap[child_labels + slots] = heap[labels + slot]
        slots += shared >= min_count
    frames[child + TAIL] = slots - excluded
    return slots


@helper
def _examine_rows(
    source: Source, stack: Stack, scratch: Scratch, frame: int, reach: int, min_count: int
) -> int:
    """Does what `_examine_bitmaps` does, for rows. A slot is an index of `scratch.frequent`."""
    frames, heap, words, child = stack.frames, stack.heap, stack.words, frame + FRAME
    count, tail = frames[child + COUNT], 0
    slots = count_items(source, scratch, reach, min_count)
    for slot in range(slots):
        other, shared = lacking_at(scratch.frequent, slot), slot_at(scratch.frequent, slot)
        if other > source.item and shared == count:
            return NOT_CLOSED
        place = slot if other < source.item else source.item + slot - tail
        tail += other < source.item
        words[frames[child + KEYS] + place] = key(count - shared, slot)
        label = heap[frames[frame + LABELS] + slot_at(words, frames[frame + KEYS] + other)]
        heap[frames[child + LABELS] + slot] = label
    frames[child + TAIL] = tail
    return slots


@inlined
def _arrange(stack: Stack, child: int, position: int, slots: int, constraints: Constraints) -> bool:
    """Sorts the child's tail, and takes the perfect extensions out of it.

    Returns False if no itemset at or under the child can be within the length limits.
    """
    frames, words = stack.frames, stack.words
    keys, tail = frames[child + KEYS], frames[child + TAIL]
    end, excluded = keys + tail, slots - tail
    for index in range(excluded):
        words[end + index] = words[keys + position + index]
    if tail > 1:
        shell_sort(words, keys, end)
    while keys < end and lacking_at(words, keys) == 0:
        label = stack.heap[frames[child + LABELS] + slot_at(words, keys)]
        if constraints.kind == ALL:
            stack.perfect[frames[child + OPTIONAL]] = label
            frames[child + OPTIONAL] += 1
        else:
            stack.path[frames[child + REQUIRED]] = label
            frames[child + REQUIRED] += 1
        keys += 1
    frames[child + KEYS], frames[child + TAIL] = keys, end - keys
    frames[child + ITEMS] = end - keys + excluded
    frames[child + HEAP_END] = frames[child + LABELS] + slots
    frames[child + WORDS_END] = frames[child + DATA] + slots * frames[child + WIDTH]
    most = frames[child + REQUIRED] + frames[child + OPTIONAL] + frames[child + TAIL]
    return bool(most >= constraints.shortest and frames[child + REQUIRED] <= constraints.longest)


@inlined
def _children_need_baskets(stack: Stack, child: int, constraints: Constraints) -> bool:
    """Whether any child of this frame will read its baskets, so that they must be projected."""
    is_last_level = (
        constraints.kind == ALL and stack.frames[child + REQUIRED] + 1 == constraints.longest
    )
    return bool(stack.frames[child + ITEMS] > 1 and not is_last_level)


@inlined
def _source(
    index: Index, stack: Stack, frame: int, position: int, constraints: Constraints
) -> Source:
    """Returns the parent's rows that contain an item. The root's rows are those of `index`."""
    store, starts, occurrences = index
    place = stack.frames[frame + DATA] + position
    if frame:
        store = starts = occurrences = stack.heap
    return Source(
        store, occurrences, starts[place], starts[place + 1], position, constraints.kind != ALL
    )


@helper
def _project(source: Source, stack: Stack, scratch: Scratch, child: int, slots: int) -> bool:
    """Projects the child's rows and lays them out. Returns False if the stack is full."""
    frames = stack.frames
    items, start = frames[child + ITEMS], frames[child + HEAP_END] + HEADER
    rows = source.end - source.begin
    most = HEADER * rows + min(scratch.sizes[ALL_ENTRIES], rows * items)
    if not has_room(stack, start + most + items + HEADER + LANES, 0):
        return False
    keys = stack.words[frames[child + KEYS] :]
    end = project(source, scratch, keys, items, frames[child + TAIL], stack.heap, start)
    return lay_out(stack, child, start, end, slots, scratch.row)


@helper
def _look_ahead(stack: Stack, frame: int, constraints: Constraints, found: Found) -> None:
    """Finds tail items that are frequent together, and emits their union if it is maximal.

    No proper subset of that union is maximal. The items are therefore moved to the front of the
    tail, and the children at those positions are skipped.
    """
    frames, words = stack.frames, stack.words
    keys, data, width = frames[frame + KEYS], frames[frame + DATA], frames[frame + WIDTH]
    spare = aligned(frames[frame + WORDS_END])
    together, taken = data + slot_at(words, keys) * width, 1
    count = frames[frame + COUNT] - lacking_at(words, keys)
    is_maximal = True
    for position in range(1, frames[frame + ITEMS]):
        other, trial = data + slot_at(words, keys + position) * width, spare + (taken & 1) * width
        shared = intersect(words, together, other, trial, frames[frame + SHIFTS], width)
        if shared < constraints.min_count:
            continue
        if position >= frames[frame + TAIL]:
            is_maximal = False
            break
        moved = words[keys + position]
        for place in range(keys + position, keys + taken, -1):
            words[place] = words[place - 1]
        words[keys + taken] = moved
        together, count, taken = trial, shared, taken + 1
    frames[frame + NEXT], required = taken, frames[frame + REQUIRED]
    if is_maximal:
        for position in range(taken):
            label = stack.heap[frames[frame + LABELS] + slot_at(words, keys + position)]
            stack.path[required + position] = label
        _emit(stack, required + taken, frame, count, constraints, found)


@inlined
def _emit(
    stack: Stack, required: int, frame: int, count: int, constraints: Constraints, found: Found
) -> None:
    """Appends the frame's family to `found`, if any of its itemsets is within the lengths."""
    optional, family = stack.frames[frame + OPTIONAL], stack.state[FAMILIES]
    if required + optional >= constraints.shortest and required <= constraints.longest:
        start = found.offsets[family]
        copy_codes(stack.path, 0, required, found.items, start)
        copy_codes(stack.perfect, 0, optional, found.items, start + required)
        found.offsets[family + 1] = start + required + optional
        found.required[family], found.counts[family] = required, count
        stack.state[FAMILIES] += 1
