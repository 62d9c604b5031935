from trueup.watch.backoff import DISRUPTIVE, FIRST_DELAY, LONGEST_DELAY, Backoff


def test_occasional_repairs_are_never_put_off():
    backoff = Backoff()
    for now in range(0, 100_000, 200):
        backoff.note("a", DISRUPTIVE, now)
        assert backoff.not_before("a") == 0


def test_a_fight_slows_down_to_the_longest_delay_and_is_forgiven():
    backoff, now, gaps = Backoff(), 0.0, []
    for _ in range(20):
        backoff.note("a", DISRUPTIVE, now)
        gaps.append(max(1.0, backoff.not_before("a") - now))
        now += gaps[-1]
    assert gaps[:7] == [1, 1, 1, 1, FIRST_DELAY, 2 * FIRST_DELAY, 4 * FIRST_DELAY]
    assert gaps[-1] == LONGEST_DELAY
    backoff.note("a", DISRUPTIVE, now + DISRUPTIVE.seconds + 1)
    assert backoff.not_before("a") == 0
