"""The lessons in order, by the id that their links use."""

from edufair_core.learn import chance, cutoff, planting, proxies, tradeoff

LESSONS = {m.LESSON.id: m.LESSON for m in (cutoff, chance, planting, proxies, tradeoff)}
