"""Searches the baskets for just the itemsets that the wanted rules can come from.

A top list is found in rounds. A round takes the most frequent itemsets, which are complete down to
some count. Their best rules show the least count that a better rule would need. If that is within
the round, the list is final. Otherwise the next round takes more itemsets, and none below it.
"""

from collections.abc import Iterator

from apriori_kit.algorithms.depth_first.driver import Frequent, most_frequent, search_job
from apriori_kit.algorithms.rules import anchors
from apriori_kit.algorithms.rules.best import least_count, top_list
from apriori_kit.algorithms.rules.job import RuleSpace
from apriori_kit.algorithms.run import Run
from apriori_kit.answers import too_large
from apriori_kit.answers.catalogue import Catalogue
from apriori_kit.answers.decoder import Decoder, Facts
from apriori_kit.answers.families import FAMILIES, Answer, Chunk, Families
from apriori_kit.answers.sides import Sides
from apriori_kit.kernels.answers.rules import IN_CONSEQUENT
from apriori_kit.options.query import RuleQuery

BYTES_PER_ITEMSET = 256  # This covers an itemset as it is sorted, indexed and counted.
_ITEMSETS_PER_RULE, _FEWEST_IN_A_ROUND, _GROWTH = 10, 1000, 16
# Ranking more itemsets than this takes long, so the search then goes straight to the least count.
_MOST_IN_A_ROUND = 1 << 22


class RuleSearch:
    """The depth-first search for one query. `sides` has the values of the run's dictionary."""

    def __init__(self, run: Run, query: RuleQuery, sides: Sides, memory: int) -> None:
        self._run, self._query, self._sides, self._memory = run, query, sides, memory
        self._roles = anchors.roles_of(sides, run.blocks.dictionary)
        self._wanted = anchors.no_longer_than_rules(run.query, query, sides)

    @property
    def saves_work(self) -> bool:
        """Whether this finds fewer itemsets than mining all that are frequent."""
        return self._query.raises_threshold or self._roles is not None

    def find(self, run: Run) -> Answer:
        """Finds itemsets with all their subsets, and sets the run's threshold to their count."""
        run.count_loading_as_a_job()
        if self._roles is not None:
            run.repartition(run.partitioning.within_memory(run.blocks))
        for most in self._rounds():
            found = self._with_subsets(self.most_frequent(most))
            if found.min_count > run.min_count:
                run.min_count = max(run.min_count, self._least_count(found))
            if found.min_count <= run.min_count:
                break
        else:
            found = self._with_subsets(self._all_frequent())
        run.min_count = found.min_count
        return Answer(found.values, [found.families])

    def most_frequent(self, most: int) -> Frequent:
        return most_frequent(self._run.asking(self._wanted), most, self._roles)

    def space_of(self, found: Frequent) -> RuleSpace:
        facts = Facts(self._run.blocks.baskets, found.min_count, "all", 1, None)
        decoder = Decoder(found.values, facts)
        catalogue = Catalogue.of(self._expanded(found), decoder)
        return RuleSpace(catalogue, self._query, self._sides.among(decoder.values))

    def _rounds(self) -> Iterator[int]:
        """Yields the most itemsets that each round may take."""
        if not self._query.raises_threshold:
            return
        most = max(_ITEMSETS_PER_RULE * (self._query.top or 0), _FEWEST_IN_A_ROUND)
        largest = min(max(_MOST_IN_A_ROUND, _GROWTH * most), self._memory // BYTES_PER_ITEMSET)
        while most < largest // 2:
            yield most
            most *= _GROWTH
        yield largest

    def _least_count(self, found: Frequent) -> int:
        run, dictionary = self._run, self._run.blocks.dictionary
        score = top_list(run.runner, self.space_of(found), run.execution).least_score
        consequents = dictionary.counts[self._sides.having(IN_CONSEQUENT)[dictionary.value_of]]
        return least_count(self._query.measure, score, consequents, run.blocks.baskets)

    def _all_frequent(self) -> Frequent:
        room = self._memory // BYTES_PER_ITEMSET
        run = self._run.asking(self._wanted, max_results=min(room, self._run.max_results))
        searched = search_job(run, roles=self._roles)
        searched.check_size(self._run)
        if (itemsets := searched.by_length.sum()) > room:
            size = too_large.itemsets(itemsets, run.query, is_whole=searched.is_whole)
            raise size.over_memory(itemsets * BYTES_PER_ITEMSET, self._memory)
        families = [*map(Families.from_batch, run.engine.stream(searched.dataset, FAMILIES))]
        return Frequent(searched.values, families, run.min_count)

    def _with_subsets(self, found: Frequent) -> Frequent:
        if self._roles is None:
            return found
        run = self._run.asking(self._wanted, min_count=found.min_count)
        first = len(run.blocks.dictionary) - len(found.values)
        families = anchors.with_subsets(run, self._roles, [*self._expanded(found)], first)
        return found._replace(families=families)

    def _expanded(self, found: Frequent) -> Iterator[Chunk]:
        return (chunk for each in found.families for chunk in each.expand(self._wanted.lengths))
