"""The patterns of the rule learner, matched by trying every placement of their steps."""

END, ANY = 0, 1


def end_places(string, steps, hidden):
    """Where the last step can stand, among the symbols not hidden and the END that follows."""
    shown = [code for code in string if not hidden >> code & 1] + [END]
    places = {-1}
    for step in steps:
        wanted, is_adjacent = divmod(step, 2)
        places = {
            place
            for before in places
            for place in range(before + 1, len(shown))
            if (place == before + 1 or not is_adjacent)
            and (shown[place] == wanted or (wanted == ANY and shown[place] != END))
        }
    return places


def passes(string, hidden, steps, least, modulus, remainders):
    count = len(end_places(string, steps, hidden))
    return bool(remainders >> count % modulus & 1) if modulus else count >= least
