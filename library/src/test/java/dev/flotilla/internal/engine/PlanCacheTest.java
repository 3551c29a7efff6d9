package dev.flotilla.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.internal.data.ElementType;
import dev.flotilla.internal.plan.Exchange;
import dev.flotilla.internal.plan.Pattern;
import dev.flotilla.internal.plan.Plan;
import dev.flotilla.internal.plan.Topology;
import java.util.Collections;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class PlanCacheTest {
    private final PlanCache cache =
            new PlanCache(new Topology(Collections.nCopies(64, 0), Collections.nCopies(64, -1L), /* pinned= */ true));

    @Test
    void plansOfOneKernelWithThousandsOfJobsCountAsLarge() {
        Plan first = allToAll(1);
        assertThat(allToAll(1)).isSameAs(first);

        IntStream.rangeClosed(2, 60).forEach(this::allToAll);

        assertThat(allToAll(1)).isNotSameAs(first);
    }

    private Plan allToAll(int block) {
        return cache.planFor(Exchange.copying(new Pattern.AllToAll(block), ElementType.F32));
    }
}
