// Does what each line of its standard input says, and answers with its own figures as JSON. It
// keeps to what .NET Core 3.1 has, but where METERS is defined.
//
//   allocate       tens of megabytes of three types      publish    known values, once
//   collect N      a collection of generation N          throw N    N exceptions, all caught
//   loop MB        small objects, as fast as it can      listen     to its own allocations
//   stall          the next reading of a gauge waits     resume     and then makes an EventSource
//   flood N        N more EventCounters of its own       tag N      one of N bytes, on `answer`
//   report         nothing else
using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Diagnostics.Tracing;
using System.Linq;
using System.Threading;
using static System.FormattableString;
#if METERS
using System.Diagnostics.Metrics;
#endif

namespace Workload
{
    sealed class Small { public long A, B; }
    sealed class Medium { public long A, B, C, D, E, F, G, H, I, J; }

    [EventSource(Name = "Workload-Events")]
    sealed class Events : EventSource
    {
        readonly EventCounter latency;
        readonly IncrementingEventCounter orders;
        readonly PollingCounter answer;
        readonly List<DiagnosticCounter> flood = new List<DiagnosticCounter>();

        public Events()
        {
            latency = new EventCounter("latency", this) { DisplayUnits = "ms" };
            orders = new IncrementingEventCounter("orders", this);
            answer = new PollingCounter("answer", this, () => 42);
            answer.AddMetadata("region", "north");
        }

        [NonEvent]
        public void Flood(long count)
        {
            int pid = Process.GetCurrentProcess().Id;
            for (long i = 0; i < count; i++)
                flood.Add(new IncrementingEventCounter($"c{pid}-{i}", this));
        }

        [NonEvent]
        public void Tag(long size) => answer.AddMetadata("long", new string('x', (int)size));

        [Event(1)]
        public void Order(string item, int price) => WriteEvent(1, item, price);

        [NonEvent]
        public void Publish(int value)
        {
            latency.WriteMetric(value);
            orders.Increment();
            Order(value % 4 == 0 ? "tea" : "coffee", value);
        }
    }

#if METERS
    sealed class Instruments
    {
        readonly Meter meter = new Meter("Workload.Meter");
        readonly Meter namesake = new Meter("Workload.Meter", "2.0");
        readonly Counter<long> requests;
        readonly Counter<double> weight;
        readonly Histogram<double> duration;
        readonly UpDownCounter<int> queue;
        long published;

        public Instruments()
        {
            requests = meter.CreateCounter<long>("requests", null, "Requests served.");
            weight = meter.CreateCounter<double>("Weight");
            duration = meter.CreateHistogram<double>("duration", "ms");
            queue = meter.CreateUpDownCounter<int>("queue");
            meter.CreateObservableGauge("temperature", () => -21.5);
            meter.CreateObservableCounter("odometer", () => 1000 + published);
            meter.CreateObservableUpDownCounter("stock", () => 300 - published);
            namesake.CreateObservableUpDownCounter("stock", () => 200);
        }

        public void Publish(int value)
        {
            requests.Add(1, new KeyValuePair<string, object>("route", value % 4 == 0 ? "/a,b=c" : "/home"));
            weight.Add(0.25);
            duration.Record(value);
            queue.Add(value % 4 == 0 ? -1 : 1);
            published++;
        }
    }

    static class Stall
    {
        public static readonly ManualResetEventSlim Begun = new(), Resumed = new();
        static readonly Lazy<Meter> meter = new(() => new Meter("Stalling"));

        public static void Prepare() => meter.Value.CreateObservableGauge("slow", () =>
        {
            Begun.Set();
            Resumed.Wait();
            using var source = new EventSource("Workload-Late");
            return 1;
        });
    }
#endif

    // What teams write to get allocations by type from the inside.
    sealed class AllocationListener : EventListener
    {
        readonly Dictionary<string, ulong> bytes = new Dictionary<string, ulong>();

        public ulong Total { get { lock (bytes) return bytes.Values.Aggregate(0UL, (a, b) => a + b); } }

        protected override void OnEventSourceCreated(EventSource source)
        {
            if (source.Name == "Microsoft-Windows-DotNETRuntime")
                EnableEvents(source, EventLevel.Verbose, (EventKeywords)1);
        }

        protected override void OnEventWritten(EventWrittenEventArgs data)
        {
            if (data.EventId != 10)
                return;
            var type = (string)data.Payload[5];
            lock (bytes)
                bytes[type] = bytes.GetValueOrDefault(type) + (ulong)data.Payload[3];
        }
    }

    static class Program
    {
        const int SmallSize = 32, MediumSize = 96, ArraySize = 1000024;

        static Events events;
#if METERS
        static Instruments instruments;
#endif
        static readonly object[] kept = new object[1024];
        static readonly Dictionary<string, long> allocated = new Dictionary<string, long>();
        static AllocationListener listener;

        static void Allocate(long count, int size, Func<object> make)
        {
            for (long i = 0; i < count; i++)
                kept[i % 8] = make();
            var type = kept[0].GetType().FullName;
            allocated[type] = allocated.GetValueOrDefault(type) + count * size;
        }

        static void Loop(long megabytes)
        {
            for (long i = 0; i < megabytes * 1000000 / SmallSize; i++)
                kept[i & 1023] = new Small { A = i };
        }

        static void Publish()
        {
            for (int value = 1; value <= 100; value++)
            {
                events.Publish(value);
#if METERS
                instruments.Publish(value);
#endif
            }
        }

        static void Throw(long count)
        {
            for (long i = 0; i < count; i++)
            {
                try { throw new InvalidOperationException("as asked"); }
                catch (InvalidOperationException) { }
            }
        }

        static void Obey(string command, long number)
        {
            switch (command)
            {
                case "allocate":
                    Allocate(2000000, SmallSize, () => new Small());
                    Allocate(1000000, MediumSize, () => new Medium());
                    Allocate(20, ArraySize, () => new double[125000]);
                    break;
                case "collect": GC.Collect((int)number); break;
                case "loop": Loop(number); break;
                case "listen": listener = new AllocationListener(); break;
                case "publish": Publish(); break;
                case "flood": events.Flood(number); break;
                case "tag": events.Tag(number); break;
                case "throw": Throw(number); break;
#if METERS
                case "stall": Stall.Prepare(); break;
                case "resume": Stall.Resumed.Set(); break;
#endif
                case "report": break;
                default: throw new ArgumentException(command);
            }
        }

        static string List<T>(IEnumerable<T> items) => "[" + string.Join(",", items) + "]";

        static string Report()
        {
            using var process = Process.GetCurrentProcess();
            var sources = EventSource.GetSources().Where(source => source.IsEnabled());
            var figures = new List<string> {
                Invariant($"\"pid\":{process.Id}"),
                Invariant($"\"cpu_ms\":{process.TotalProcessorTime.TotalMilliseconds}"),
                Invariant($"\"working_set\":{process.WorkingSet64}"),
                Invariant($"\"private_memory\":{process.PrivateMemorySize64}"),
                Invariant($"\"virtual_memory\":{process.VirtualMemorySize64}"),
                Invariant($"\"total_memory\":{GC.GetTotalMemory(false)}"),
                Invariant($"\"listened_bytes\":{listener?.Total ?? 0}"),
                "\"enabled\":" + List(sources.Select(source => $"\"{source.Name}\"")),
                "\"allocated\":{" + string.Join(",", allocated.Select(type => $"\"{type.Key}\":{type.Value}")) + "}",
                "\"collections\":" + List(Enumerable.Range(0, 3).Select(GC.CollectionCount)),
#if METERS
                "\"sizes\":" + List(GC.GetGCMemoryInfo().GenerationInfo.ToArray().Select(each => each.SizeAfterBytes)),
                "\"has_stalled\":" + (Stall.Begun.IsSet ? "true" : "false"),
#endif
            };
            return "{" + string.Join(",", figures) + "}";
        }

        static void Main()
        {
            events = new Events();
#if METERS
            instruments = new Instruments();
#endif
            for (string line; (line = Console.ReadLine()) != null;)
            {
                var words = line.Split(' ');
                Obey(words[0], words.Length > 1 ? long.Parse(words[1]) : 0);
                Console.WriteLine(Report());
            }
        }
    }
}
