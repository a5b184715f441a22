"""The lessons in order, by the id that their links use."""

from edufair_core.lessons import chance, cutoff, planting, proxies, tradeoff

_IN_ORDER = (cutoff.LESSON, chance.LESSON, planting.LESSON, proxies.LESSON, tradeoff.LESSON)
LESSONS = {lesson.id: lesson for lesson in _IN_ORDER}
