"""What each step of each route costs. Only the choice of a route depends on these, never a value.

`benchmarks/planning.py --refit` measures the routes and prints this table anew.
"""

from contextvars import ContextVar

# Set while estimates must not depend on this processor.
on_typical_core: ContextVar[bool] = ContextVar("on_typical_core", default=False)


class Seconds:
    """On one core. A name in `_pair` is paid once for a pair of items, `_item` once for an item."""

    # Placing one value in the matrix.
    matrix_entry = 1e-9

    # Features: counting them, and their products.
    features_setup = 5e-4
    features_pair = 4e-9
    # What one column costs one pair: always in BLAS, and in the index when both items hold it.
    dense_column = 6e-11
    shared_column = 1.5e-9
    cached_pattern = 1.5e-8
    uncached_pattern = 6e-8
    pattern_pass = 1e-5
    doubling_symbol = 8e-8
    gappy_table_prefix = 5e-10
    gappy_table_symbol = 2e-8
    gappy_table_entry = 1e-8
    gappy_search_visit = 2e-7
    gappy_search_setup = 1e-4
    cover_name = 5e-7
    vector_entry = 1e-7
    lattice_counts_setup = 2e-3
    lattice_pattern = 2e-7
    lattice_product_entry = 2e-10
    outputs_item = 2e-5
    outputs_arc = 5e-7

    # Windows with mismatches.
    window_bit = 9e-12
    window_lane = 9e-11
    window_matching_pair = 5e-9
    window_key = 1.6e-8
    window_key_setup = 1e-5
    window_meeting = 2e-9
    window_pair = 2e-9
    window_symbol = 5e-9
    lookup_in_first_cache = 5e-11
    lookup_in_second_cache = 1e-10
    lookup_in_memory = 2.5e-10
    table_transform = 2e-9
    table_hadamard = 2e-10
    table_symbol = 5e-9
    masked_symbol = 6e-9
    table_setup = 1e-4
    sliding_plane = 2e-11
    sliced_symbol = 1e-8

    # Dynamic programmes on strings.
    lane_pair = 2e-8
    subsequence_cell = 2e-10
    alignment_cell = 3e-10
    best_alignment_cell = 7e-11
    factor_cell = 5e-10
    position_symbol = 1.5e-10
    position_pair = 3e-9
    edit_word = 2e-9
    suffix_item = 2e-5
    suffix_state = 2e-7
    suffix_symbol = 4e-8
    transducer_cell = 6e-11
    transducer_pair = 5e-8
    transducer_setup = 5e-3
    transducer_edge = 1e-4

    # Automata.
    confusion_step = 4e-11
    confusion_pair = 1e-8
    confusion_arc = 1e-7
    lattice_link = 5e-10
    lattice_arc = 3e-11
    minimisation_arc = 2.5e-5
    match_step = 3e-9
    match_bridge = 1.5e-9
    composition_item = 1e-3
    composition_pair = 1e-4
    composition_arcs = 5e-7
    outputs_arcs = 1e-7
    path_edge = 1e-8
    sampled_automaton = 1e-10
    sampled_level = 1e-8
    exact_level = 1e-5
    python_pair = 1e-5

    # Solvers.
    libsvm_entry = 2e-8
    libsvm_setup = 2e-3
    descent_entry = 6e-8
    table_product_entry = 1.2e-8
    table_product_symbol = 6e-9
    table_product_count = 2e-9
    tuning_matrix_entry = 5e-9
