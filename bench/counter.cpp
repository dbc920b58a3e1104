// Usage: counter COUNTS TRIALS
//
// Times an increment of one counter by each library, on one thread and on two at once. Prints a
// line a trial: the library, the threads, nanoseconds an increment on each thread, and the
// share of the trial in which all threads ran. It is C++ because prometheus-cpp is.
#include <tacho.h>

#include <pcp/pmapi.h>

#include <pcp/mmv_stats.h>
#include <prometheus/counter.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <numeric>
#include <sched.h>
#include <thread>
#include <vector>

namespace
{

// To the nth of the processors that the process may use.
void pin(size_t nth)
{
    cpu_set_t allowed, one;

    sched_getaffinity(0, sizeof allowed, &allowed);
    CPU_ZERO(&one);
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++) {
        if (CPU_ISSET(cpu, &allowed) && nth-- == 0)
            CPU_SET(cpu, &one);
    }
    sched_setaffinity(0, sizeof one, &one);
}

uint64_t thread_cpu_ns()
{
    timespec now;

    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
    return uint64_t(now.tv_sec) * 1000000000 + uint64_t(now.tv_nsec);
}

// The first thread counts `counts` times, and the other for as long as that takes.
template <typename Increment>
void trial(const char *name, size_t thread_count, long counts, Increment increment)
{
    const long batch = 10000;
    std::vector<std::thread> threads;
    std::vector<double> cost_ns(thread_count), share(thread_count);
    std::atomic<size_t> ready{0};
    std::atomic<bool> is_over{false};

    for (size_t t = 0; t < thread_count; t++) {
        threads.emplace_back([&, t, increment] {
            pin(t);
            for (ready++; ready < thread_count;)
                std::this_thread::yield();

            uint64_t began = tacho_now(), cpu_began = thread_cpu_ns();
            long done = 0;
            do {
                for (long i = 0; i < batch; i++)
                    increment();
                done += batch;
            } while (t == 0 ? done < counts : !is_over);
            is_over = true;

            double cpu_ns = double(thread_cpu_ns() - cpu_began);
            cost_ns[t] = cpu_ns / double(done);
            share[t] = cpu_ns / double(tacho_now() - began);
        });
    }
    for (std::thread &thread : threads)
        thread.join();
    std::printf("%s %zu %f %f\n", name, thread_count,
                std::accumulate(cost_ns.begin(), cost_ns.end(), 0.0) / double(thread_count),
                *std::min_element(share.begin(), share.end()));
}

alignas(128) std::atomic<uint64_t> word;
alignas(128) prometheus::Counter counter;

} // namespace

int main(int argc, char **argv)
{
    const tacho_counter table[] = {{"Events", TACHO_TOTAL, nullptr}};
    tacho *stats = tacho_open("Bench", "one", table, 1);

    mmv_registry_t *registry = mmv_stats_registry("bench", 1, MMV_FLAG_PROCESS);
    mmv_stats_add_metric(registry, "events", 1, MMV_TYPE_U64, MMV_SEM_COUNTER, pmUnits{}, 0, "",
                         "");
    void *map = mmv_stats_start(registry);
    pmAtomValue *value = map ? mmv_lookup_value_desc(map, "events", nullptr) : nullptr;

    if (argc != 3 || !stats || !value) {
        std::fprintf(stderr, "cannot make the counters. %s\n", tacho_last_error());
        return 1;
    }
    for (long counts = std::atol(argv[1]), trials = std::atol(argv[2]); trials > 0; trials--) {
        for (size_t threads = 1; threads <= 2; threads++) {
            trial("tacho_add", threads, counts, [stats] { tacho_add(stats, 0, 1); });
            trial("switched-off", threads, counts, [] { tacho_add(nullptr, 0, 1); });
            trial("atomic", threads, counts, [] { word.fetch_add(1, std::memory_order_relaxed); });
            trial("mmv_inc", threads, counts, [map, value] { mmv_inc(map, value); });
            trial("prometheus-cpp", threads, counts, [] { counter.Increment(); });
        }
    }
    mmv_stats_free(registry);
    tacho_close(stats);
}
