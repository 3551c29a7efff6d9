// Does jobs of which some fold N inputs into M outputs. It is the twin of HostReduction.java, and must give the same bits.

// Signed overflow is undefined, so integers wrap as unsigned ones.
template <class T> __device__ T plus(T a, T b) {
    if constexpr (Element::floating) return a + b;
    else return (T) ((Unsigned) a + (Unsigned) b);
}

template <class T> __device__ T times(T a, T b) {
    if constexpr (Element::floating) return a * b;
    else return (T) ((Unsigned) a * (Unsigned) b);
}

// An accumulator takes one element of each input in turn.
template <Wide (*combine)(Wide, Wide)> struct Fold {
    Wide total = 0;
    __device__ void take(Wide value, int input, const Job&) { total = input == 0 ? value : combine(total, value); }
    __device__ Wide result(int) const { return total; }
};

struct FloatingMean : Fold<plus<Wide>> {
    __device__ Wide result(int n) const { return total / (Wide) n; }
};

// Adds up quotients and remainders apart, since the sum itself may not fit.
template <class T> struct IntegerMean {
    T quotients = 0, remainders = 0;

    __device__ void take(T value, int, const Job& job) {
        T n = (T) job.inputs();
        quotients += value / n;
        remainders += value % n;
    }

    __device__ T result(int n) const {
        T mean = quotients + remainders / (T) n;
        if constexpr ((T) -1 < (T) 1) {
            T rest = remainders % (T) n;
            if (mean > 0 && rest < 0) mean--;
            else if (mean < 0 && rest > 0) mean++;
        }
        return mean;
    }
};

struct Weighted {
    Wide total = 0;

    __device__ void take(Wide value, int input, const Job& job) {
        Wide weight = (Wide) job.jobs.weights[input];
        if (weight != 0) total = plus(total, times(weight, value));
    }

    __device__ Wide result(int) const { return total; }
};

template <class Accumulator, int N> __device__ __forceinline__ void reduce_at(const Job& job, unsigned index) {
    // Loads over PCIe take microseconds, so several are in flight before the first is used.
    constexpr int AT_ONCE = 4;
    const int inputs = job.inputs();
    Accumulator totals[N];
#pragma unroll 1
    for (int first = 0; first < inputs; first += AT_ONCE) {
        Pack<N> packs[AT_ONCE];
#pragma unroll
        for (int k = 0; k < AT_ONCE; k++) {
            if (first + k < inputs) packs[k] = job.input<Pack<N>>(first + k)[index];
        }
#pragma unroll
        for (int k = 0; k < AT_ONCE; k++) {
            if (first + k >= inputs) break;
#pragma unroll
            for (int i = 0; i < N; i++) totals[i].take(Element::widen(packs[k].at[i]), first + k, job);
        }
    }
    Pack<N> result;
#pragma unroll
    for (int i = 0; i < N; i++) result.at[i] = Element::narrow(totals[i].result(inputs));
#pragma unroll 1
    for (int output = 0; output < job.outputs(); output++) job.output<Pack<N>>(output)[index] = result;
}

// Whole packs come first, if every operand is aligned. The rest goes element by element.
template <class Accumulator> __device__ __forceinline__ void run(const Job& job) {
    if (job.inputs() == 1) return copy(job);
    const unsigned count = job.bytes() / sizeof(Stored), packs = job.alignment() == 16 ? count / PER_PACK : 0;
    if (job_thread() < packs) reduce_at<Accumulator, PER_PACK>(job, job_thread());
#pragma unroll 1
    for (unsigned element = packs * PER_PACK + job_thread(); element < count; element += job_threads()) {
        reduce_at<Accumulator, 1>(job, element);
    }
}

template <bool floating> struct Mean : FloatingMean {};
template <> struct Mean<false> : IntegerMean<decltype(Stored() + 0)> {};

extern "C" {
__global__ void reduce_sum(const Jobs jobs) { run<Fold<plus<Wide>>>(Job(jobs)); }
__global__ void reduce_prod(const Jobs jobs) { run<Fold<times<Wide>>>(Job(jobs)); }
__global__ void reduce_min(const Jobs jobs) { run<Fold<least<Wide>>>(Job(jobs)); }
__global__ void reduce_max(const Jobs jobs) { run<Fold<greatest<Wide>>>(Job(jobs)); }
__global__ void reduce_avg(const Jobs jobs) { run<Mean<Element::floating>>(Job(jobs)); }
__global__ void reduce_weighted(const Jobs jobs) { run<Weighted>(Job(jobs)); }
}
