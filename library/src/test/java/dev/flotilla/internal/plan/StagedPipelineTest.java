package dev.flotilla.internal.plan;

import static org.assertj.core.api.Assertions.assertThat;

import dev.flotilla.internal.data.Bytes;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StagedPipelineTest {
    @ParameterizedTest
    @CsvSource({"4, 1, true", "4, 16, true", "8, 16, false", "8, 256, false"})
    void anAllReduceMovesTheLeastItCanAndOnlyWithCopyEngines(int ranks, long mebibytes, boolean oneContext) {
        long bytes = mebibytes * Bytes.MIB;
        List<Step> steps = stepsOf(new Pattern.AllReduce(bytes / Float.BYTES), ranks, oneContext);

        long down = 0;
        long up = 0;
        for (Step step : steps) {
            down += step instanceof Step.Download download ? download.bytes() : 0;
            up += step instanceof Step.Upload upload ? upload.bytes() : 0;
        }
        assertThat(steps)
                .noneMatch(step -> step instanceof Step.Kernel(var _, var jobs, boolean staged)
                        && (staged || jobs.stream().anyMatch(job -> job.inputs().size() == 1)));
        assertThat(down).isEqualTo(ranks * bytes);
        assertThat(up).isEqualTo(2L * (ranks - 1) * bytes);
    }

    @Test
    void shortCopiesShareAKernel() {
        List<Step> steps = stepsOf(new Pattern.AllGather(Collections.nCopies(8, 32_768L)), 8, true);
        assertThat(steps)
                .noneMatch(Step.Upload.class::isInstance)
                .anyMatch(step -> step instanceof Step.Kernel(var lane, var jobs, var _)
                        && lane.role() == Lane.Role.UPLOAD
                        && jobs.size() >= 7);
    }

    private static List<Step> stepsOf(Pattern pattern, int ranks, boolean oneContext) {
        return Seats.apart(ranks, oneContext ? 1 : ranks).stepsOf(new StagedPipeline(), pattern);
    }
}
