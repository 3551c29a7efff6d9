// One launch does several jobs side by side, on any memory that the device can reach. JobLauncher.java packs them.

// With the weights, this fills the 4 KiB that a kernel's arguments may have.
constexpr int WORDS = 448;

struct Jobs {
    Unsigned words[WORDS];  // A header for each job, and then each job's outputs and inputs.
    double weights[OPERANDS];
};

// The job of this block, which is the same for a whole row of the grid.
struct Job {
    const Jobs& jobs;
    const Unsigned header;

    __device__ explicit Job(const Jobs& jobs) : jobs(jobs), header(jobs.words[blockIdx.y]) {}

    __device__ unsigned bytes() const { return (unsigned) header; }
    __device__ int first() const { return field(32, 10); }
    __device__ int outputs() const { return field(42, 8); }
    __device__ int inputs() const { return field(50, 8); }
    // The largest power of two, up to a pack's size, that divides every address.
    __device__ int alignment() const { return field(58, 6); }

    template <class T> __device__ T* output(int index) const { return (T*) jobs.words[first() + index]; }
    template <class T> __device__ const T* input(int index) const { return output<T>(outputs() + index); }

    __device__ int field(int from, int bits) const { return (int) (header >> from) & ((1 << bits) - 1); }
};

// A job has at least a thread for each pack. They come in layers of blocks, and the jobs take turns by layer.
__device__ inline unsigned job_thread() { return (blockIdx.z * gridDim.x + blockIdx.x) * THREADS + threadIdx.x; }
__device__ inline unsigned job_threads() { return gridDim.z * gridDim.x * THREADS; }

template <class Word> __device__ __forceinline__ void copy_word(const Job& job, unsigned index) {
    const Word word = job.input<Word>(0)[index];
#pragma unroll 1
    for (int output = 0; output < job.outputs(); output++) job.output<Word>(output)[index] = word;
}

template <class Word> __device__ __forceinline__ void copy_in(const Job& job) {
    const unsigned words = job.bytes() / sizeof(Word), tail = words * sizeof(Word) + job_thread();
#pragma unroll 1
    for (unsigned index = job_thread(); index < words; index += job_threads()) copy_word<Word>(job, index);
    if (tail < job.bytes()) copy_word<char>(job, tail);
}

// The input is read once, however many outputs there are.
__device__ __forceinline__ void copy(const Job& job) {
    if (job.alignment() == 16) copy_in<uint4>(job);
    else if (job.alignment() >= 4) copy_in<unsigned>(job);
    else copy_in<char>(job);
}
